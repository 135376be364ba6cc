import pytest

from iiifwr import IiifwrError
from iiifwr.settings import load_settings


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


def test_flags_beat_the_environment_which_beats_the_files(folder, monkeypatch):
    (folder.parent / "iiifwr.toml").write_text('detector = "a"\nhands = "a"\nworkers = 1\nthreshold = 0.1')
    (folder / "iiifwr.toml").write_text('hands = "b"\nworkers = 2\nthreshold = 0.2')
    monkeypatch.setenv("IIIFWR_WORKERS", "3")
    monkeypatch.setenv("IIIFWR_THRESHOLD", "0.3")
    found = load_settings(folder, threshold=0.4, workers=None)
    assert (found.detector, found.hands, found.workers, found.threshold) == ("a", "b", 3, 0.4)


def test_a_file_saved_by_notepad_with_other_spellings_reads_like_a_clean_one(folder):
    text = 'Detector-Model = "m"\r\n\r\nLEVELS = "Page, line"\r\nworkers = "2"\r\n'
    (folder / "iiifwr.toml").write_text(text, encoding="utf-8-sig")
    found = load_settings(folder)
    assert (found.detector_model, found.levels, found.workers) == (folder / "m", ("page", "line"), 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("treshold = 0.5", r"treshold in .*iiifwr.toml is not a setting. Did you mean threshold\?"),
        ("threshold = 7", r"Correct threshold in .*iiifwr.toml: .*less than or equal to 1"),
        ("cache_gb = inf", r"Correct cache_gb in .*finite"),
        ('levels = ""', r"Correct levels in .*at least 1"),
        ("threshold = 0,5", r"iiifwr.toml cannot be read.*line 1"),
        ("workers = 1\nWorkers = 2", r"sets workers twice"),
    ],
)
def test_a_mistake_is_named_with_its_file(folder, text, message):
    (folder / "iiifwr.toml").write_text(text)
    with pytest.raises(IiifwrError, match=message):
        load_settings(folder)


def test_a_bad_variable_is_named(folder, monkeypatch):
    monkeypatch.setenv("IIIFWR_WORKERS", "many")
    with pytest.raises(IiifwrError, match="IIIFWR_WORKERS"):
        load_settings(folder)


def test_letter_case_and_a_pasted_space_change_nothing(folder):
    (folder / "IIIFWR.TOML").write_text('device =\xa0"CPU"\nlevels = ["Page", "LINE"]', encoding="utf-8")
    found = load_settings(folder)
    assert (found.device, found.levels) == ("cpu", ("page", "line"))
