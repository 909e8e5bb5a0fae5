import pytest

from endless_hero.storage.decoding import decode_text
from endless_hero.storage.formats import Format
from endless_hero.storage.toml_files import read_toml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Songs/Pokémon™", "É", "½°"])
def test_a_toml_file_gives_the_same_text_in_any_encoding(tmp_path, encoding, name):
    (tmp_path / "a.toml").write_bytes(f'song = "{name}"\r\n'.encode(encoding))
    assert read_toml(tmp_path / "a.toml", Format()) == {"song": name}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_empty_file_is_empty_text_without_a_complaint(encoding, caplog):
    assert decode_text("".encode(encoding)) == "" and not caplog.records


@pytest.mark.parametrize(
    "line", ["steps\xa0= 5", "```toml", "model =", "model = “gru”", 'song = "C:\\Users\\a.chart"']
)
@pytest.mark.parametrize("rest", ["", "\nseed = 2\n"])
def test_a_line_that_is_not_toml_is_quoted_with_its_invisible_letters(tmp_path, line, rest):
    (tmp_path / "a.toml").write_text(f"gif = false\n{line}{rest}", encoding="utf-8")
    with pytest.raises(ValueError, match="not TOML") as error:
        read_toml(tmp_path / "a.toml", Format())
    assert str(error.value).endswith(repr(line))
