from filinglake.storage.files import LakeFiles
from filinglake.storage.releases import Head, Releases


def test_only_published_records_count_as_releases(tmp_path):
    files = LakeFiles.at(tmp_path)
    Releases(files).save(Head(last_number=2))
    for name in ("000001.json", "000002.json", "000003.json", ".DS_Store", "000001 copy.json"):
        files.write(f"releases/{name}", b"")
    assert Releases(files).numbers() == [1, 2]
