from asrlm.formats.listing import files_in


def test_linked_folders_are_listed_and_a_cycle_ends(write, tmp_path):
    write("top/a.wav", ""), write("top/._a.wav", ""), write("elsewhere/b.WAV", "")
    (tmp_path / "top/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "top")
    found = files_in(tmp_path / "top", [".wav"], nested=True)
    assert found == [tmp_path / "top/a.wav", tmp_path / "top/link/b.WAV"]
