from gleanery import read_entities


def test_two_artists_of_one_name_with_other_birth_years_stay_apart():
    names = ["Ana Roig (b. 1950)", "Jo Lindqvist", "Ana Roig (b. 1988)", "Ilse Varga", "Ana Roig"]
    names += ["Pia Holm", "Omar Diallo"]
    html = f"<h1>Artists</h1><ul>{''.join(f'<li>{name}</li>' for name in names)}</ul>"
    artists = read_entities(html, "https://kiln.example/artists")["artists"]
    assert [a["birth_year"] for a in artists if a["name"] == "Ana Roig"] == [1950, 1988]
