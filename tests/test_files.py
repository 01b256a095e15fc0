import json
import os
from pathlib import Path

import pytest

from workbench import InputError
from workbench.files import publish


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def visible(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".workbench")}


def test_only_its_own_stale_files_go(tmp_path):
    publish(tmp_path, {"a": b"1", "old/deep/b": b"2", "shared/c": b"3"})
    (tmp_path / "shared/notes").write_bytes(b"mine")
    publish(tmp_path, {"a": b"4"})
    assert visible(tmp_path) == {"a": b"4", "shared/notes": b"mine"}
    assert not (tmp_path / "old").exists()


def test_unchanged_files_are_not_rewritten(tmp_path):
    publish(tmp_path, {"a": b"1"})
    for path in tmp_path.iterdir():
        os.utime(path, (1, 1))
    publish(tmp_path, {"a": b"1"})
    assert {path.stat().st_mtime for path in tmp_path.iterdir()} == {1}


@pytest.mark.parametrize(
    ("theirs", "cause"), [("new/b", "not the workbench's"), ("new", "not the workbench's"), ("a", "has been changed")]
)
def test_a_file_in_the_way_stops_everything(tmp_path, theirs, cause):
    publish(tmp_path, {"a": b"1", "stale": b"2"})
    (tmp_path / theirs).parent.mkdir(exist_ok=True)
    (tmp_path / theirs).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=cause) as error:
        publish(tmp_path, {"first": b"0", "a": b"3", "new/b": b"4"})
    assert str(tmp_path / theirs) in str(error.value)
    assert contents(tmp_path) == before


def test_an_edited_stale_file_stays(tmp_path):
    publish(tmp_path, {"a": b"1"})
    (tmp_path / "a").write_bytes(b"1, with my notes")
    publish(tmp_path, {})
    assert visible(tmp_path) == {"a": b"1, with my notes"}


def test_a_checkout_with_other_line_ends_is_still_its_own(tmp_path):
    publish(tmp_path, {"a": b"1\n"})
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    publish(tmp_path, {"a": b"2\n"})
    assert visible(tmp_path) == {"a": b"2\n"}


@pytest.mark.skipif(os.name == "nt", reason="links need privileges there")
def test_links_are_not_followed(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "out").mkdir()
    (tmp_path / "out/sub").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="sub"):
        publish(tmp_path / "out", {"sub/a": b"1"})
    assert not contents(tmp_path / "elsewhere")


def test_an_interrupted_run_leaves_whole_files_that_the_next_can_replace(tmp_path, monkeypatch):
    publish(tmp_path, {"a": b"1", "b": b"1"})
    replace = Path.replace

    def full_disk(self, target):
        if target.name == "b":
            raise OSError(28, "No space left on device")
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", full_disk)
        with pytest.raises(InputError, match="No space"):
            publish(tmp_path, {"a": b"2", "new": b"2", "b": b"2"})
    assert visible(tmp_path) == {"a": b"2", "new": b"2", "b": b"1"}
    publish(tmp_path, {"a": b"3", "b": b"3"})
    assert visible(tmp_path) == {"a": b"3", "b": b"3"}


def test_jobs_share_a_folder(tmp_path):
    publish(tmp_path, {"a": b"1"})
    publish(tmp_path, {"b": b"2"}, job="audit")
    assert visible(tmp_path) == {"a": b"1", "b": b"2"}
    with pytest.raises(InputError):
        publish(tmp_path, {"a": b"3"}, job="audit")


@pytest.mark.parametrize("names", [["../a"], ["/a"], ["C:a"], ["a\\b"], ["a//b"], [""], ["a", "a/b"], ["a", "A"]])
def test_names_have_to_fit_in_the_folder(tmp_path, names):
    with pytest.raises(InputError):
        publish(tmp_path / "out", dict.fromkeys(names, b""))
    assert not contents(tmp_path)


@pytest.mark.parametrize("record", ["<<<<<<< HEAD", "[]", json.dumps({"format": 1, "files": {"../x": "0"}})])
def test_a_damaged_record_is_an_error(tmp_path, record):
    (tmp_path / ".workbench-report.json").write_text(record)
    with pytest.raises(InputError, match="cannot be read"):
        publish(tmp_path, {"a": b"1"})


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "out").write_bytes(b"mine")
    with pytest.raises(InputError, match="out"):
        publish(tmp_path / "out", {"a": b"1"})
    assert contents(tmp_path) == {"out": b"mine"}
