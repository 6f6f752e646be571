"""The expected counts are those of the exports' own XML."""

from tests.support import sample


def take_sample(take, path):
    return take(sample(f"files/{path}").read_bytes(), path)


def test_a_canvas_course(take):
    report = take_sample(take, "canvas/allyworkshop.imscc")
    pages = {name for name in report.entries if name.startswith("wiki_content/")}
    assert len(pages) == 12
    # Two are unpublished. Its Pages tab is hidden, and nothing leads to the other two.
    hidden = ("what-ally-does", "ally-explained-video", "ally-for-students", "page-for-testing-ally")
    assert pages - report.shown == {f"wiki_content/{name}.html" for name in hidden}
    # Its Files tab is hidden, and pages that are shown link to one of its five documents.
    assert (len(report.shown - pages), len(set(report.withheld) - pages)) == (1, 4)
    entry = report.entries["wiki_content/what-is-ally.html"]
    assert (entry.title, entry.metadata) == ("What is ALLY?", {"module": "Part 1: Overview: Accessibility and ALLY"})
    assert "discussion" in report.skipped["Ally Questions and Answers"]
    assert not report.failed


def test_canvas_assignments(take):
    report = take_sample(take, "canvas/canvas_cc_gem_course.imscc")
    kinds = ("Known", "Unknown", "Missing")
    assert report.shown == {f"assignments/Course with {kind} Submission Type.html" for kind in kinds}
    assert not report.failed


def test_a_moodle_course_hides_the_same_pages_as_a_backup_and_as_a_cartridge(take):
    reports = [take_sample(take, f"saylor/CHEM101-2017-07-18-{end}") for end in ("mbz.mbz", "cc.imscc")]
    for report in reports:
        hidden = [report.entries[name] for name in report.withheld]
        assert [entry.title for entry in hidden] == [f"Unit {unit} Activities" for unit in range(1, 7)]
        assert hidden[1].metadata == {"module": "Unit 2: The Atom"}
        assert not report.failed
    assert len(reports[0].entries) == 85 + 7 + 1  # activities, sections' summaries and the course's
    assert "Course Introduction/Course Syllabus.html" in reports[0].shown
