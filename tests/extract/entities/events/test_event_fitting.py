import shutil
from pathlib import Path

from benchmarks import events
from gleanery.extract.entities.events.evidence import EVENT_MODEL
from gleanery.extract.entities.events.titles import TITLE_MODEL

LAYOUTS = Path(events.__file__).with_name("entities") / "layouts"


def test_the_shipped_weights_are_those_that_the_script_fits():
    assert TITLE_MODEL.weights.keys() == events.TITLE_PRIOR.keys()
    assert EVENT_MODEL.weights.keys() == events.EVENT_PRIOR.keys()


def test_each_site_is_scored_by_a_fit_without_it(tmp_path, monkeypatch, capsys):
    for model in (TITLE_MODEL, EVENT_MODEL):  # fitting changes them in place
        monkeypatch.setitem(vars(model), "weights", dict(model.weights))
    for name in ("podium-agenda", "club-rows-with-genre", "slider-and-list", "radio-episodes"):
        for file in LAYOUTS.glob(f"{name}.*"):
            shutil.copy(file, tmp_path)

    events.leave_out({tmp_path: events.read_folder(tmp_path)}, is_verbose=False)

    assert "(12 right, 0 missed, 0 invented)" in capsys.readouterr().out
