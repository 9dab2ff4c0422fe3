"""From the bytes that people save to text."""

from pathlib import Path

import pytest

from bidzoo.support.files import read_text


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["", 'name = "é"\n', "a;b\nZürich’s “1861–1865”;€5, São Tomé\n", "café,ç,ç,São", "–\n"]
)
def test_text_is_read_as_people_save_it(encoding, text):
    Path("saved").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(Path("saved"), 1000, "file") == text


@pytest.mark.parametrize(
    "text", ["🎲🎲🎲 ★★★ ∑∫√", "東京,Москва,القاهرة,ÀÉÎÕÜàéîõü", "x = '§§§¶¶¶'", 'name = "łQuébec"', "½,★,ç"]
)
def test_odd_utf_8_is_still_utf_8(text):
    Path("saved").write_bytes(text.encode())
    assert read_text(Path("saved"), 1000, "file") == text
