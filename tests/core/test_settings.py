import pytest

from gleanery import UsageError
from gleanery.core.settings import load_settings


def test_arguments_outrank_variables_which_outrank_the_file(tmp_path, monkeypatch):
    (tmp_path / "settings.toml").write_text("delay = 1\nattempts = 1\ntimeout = 1\n")
    monkeypatch.setenv("GLEANERY_ATTEMPTS", "2")
    monkeypatch.setenv("GLEANERY_TIMEOUT", "2")
    settings = load_settings().overridden(timeout=3, delay=None)
    assert (settings.delay, settings.attempts, settings.timeout) == (1, 2, 3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "settings.toml").write_bytes(
        'delay = 5\r\nallow_hosts = ["a", "b"]\r\n'.encode(encoding)
    )
    assert (load_settings().delay, load_settings().allow_hosts) == (5, ("a", "b"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dealy = 5", "dealy in .* is not a setting. Did you mean delay"),
        ("delay = -5", "delay in .* is -5"),
        ("delay 5", "not valid TOML.*line 1"),
        ('db = "C:\\Users\\x.db"', "single quotes"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, message):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_settings()


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("GLEANERY_DATE_ORDER", "ymd")
    with pytest.raises(UsageError, match="GLEANERY_DATE_ORDER is 'ymd'"):
        load_settings()


def test_prices_read_the_same_from_a_variable_and_from_the_file(tmp_path, monkeypatch):
    (tmp_path / "settings.toml").write_text('model_prices = { "qwen3:8b" = [0.5, 2], b = [0, 0] }')
    written = load_settings().model_prices
    monkeypatch.setenv("GLEANERY_MODEL_PRICES", "qwen3:8b=0.5/2, b=0/0")
    assert load_settings().model_prices == written == {"qwen3:8b": (0.5, 2), "b": (0, 0)}


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("PRICES", "3,15", "NAME=INPUT/OUTPUT"), ("BUDGET", "nan", "BUDGET is 'nan'")],
)
def test_a_bad_price_or_cap_is_named(monkeypatch, name, value, message):
    monkeypatch.setenv(f"GLEANERY_MODEL_{name}", value)
    with pytest.raises(UsageError, match=message):
        load_settings()


def test_a_mistyped_key_is_not_repeated(tmp_path):
    (tmp_path / "settings.toml").write_text('model_key = ["SECRET"]')
    with pytest.raises(UsageError, match=r"model_key in .* is wrong") as caught:
        load_settings()
    assert "SECRET" not in f"{caught.value} {caught.value.__cause__}"
