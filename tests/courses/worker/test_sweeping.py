from courses.storage.snapshots import snapshot_folder
from courses.worker.sweeping import sweep_indexes


def test_snapshots_of_what_another_machine_deleted_are_dropped(make_course, home):
    kept, deleted = (make_course({"notes.md": "The lab is on Fridays."}, code=code) for code in ("A1", "B2"))
    deleted.delete()  # in the database alone
    sweep_indexes()
    assert list(home.glob("indexes/*/*")) == [snapshot_folder(kept.active_build)]
