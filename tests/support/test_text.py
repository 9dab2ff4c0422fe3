"""From the bytes that people save to text."""

import warnings

import pytest

from bidzoo.support.errors import InputError
from bidzoo.support.files import read_text, read_toml


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "saved").write_bytes(content)
        return tmp_path / "saved"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    "text", ["", 'name = "é"\n', "🎲 ★★★ ∑∫√\n", "東京,Москва,القاهرة", "½,★,ç", "a+b-c,+AGE-,~{ab~}\n"]
)
def test_utf_8_is_read_without_a_word(saved, encoding, text):
    with warnings.catch_warnings(action="error"):
        assert read_text(saved(text.replace("\n", "\r\n").encode(encoding)), 1000, "file") == text


@pytest.mark.parametrize(
    ("encoding", "told", "name"),
    [
        ("utf-16", "UTF-16", "Zürich’s “1861–1865”"),
        ("cp1252", "Windows-1252", "L’équipe de Montréal"),
        ("mac_roman", "MacRoman", "L’équipe de Montréal"),
        ("cp1251", "Windows-1251", "Сборная Волгоградской области"),
        ("cp1250", "Windows-1250", "Drużyna ze Śląska"),
    ],
)
def test_another_encoding_is_read_and_named(saved, encoding, told, name):
    with pytest.warns(UserWarning, match=f"The entry .* was read as {told}"):
        assert read_toml(saved(f'name = "{name}"\r'.encode(encoding)), "entry") == {"name": name}


def test_a_late_accent_counts(saved):
    text = "a,b\n" * 100_000 + "café"
    assert read_text(saved(text.encode()), 2**20, "file") == text


def test_what_is_not_text_is_refused(saved):
    with pytest.raises(InputError, match="not text"):
        read_text(saved(b"PK\x03\x04\x00\x00"), 1000, "file")
