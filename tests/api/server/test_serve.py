"""The main job, through real processes."""

import io
import os
import re
import socket
import subprocess
import sys
import time

import httpx
import psutil
from reportlab.pdfgen import canvas

from tests.api.serving import askcourse, environment, eventually, serving, submit
from tests.faults.site import install_light_plugin
from tests.support import program


def syllabus_pdf():
    pages = [
        ("Meeting times", "Lectures meet on Mondays at 10 am in the Science Building."),
        ("Late policy", "Late work loses 15% of its points for each day that it is late."),
    ]
    pdf = canvas.Canvas(file := io.BytesIO())
    for heading, text in pages:
        pdf.setFont("Helvetica-Bold", 16)
        pdf.drawString(72, 680, heading)
        pdf.setFont("Helvetica", 11)
        pdf.drawString(72, 650, text)
        pdf.showPage()
    pdf.save()
    return file.getvalue()


def running(processes):
    return [process for process in processes if process.is_running() and process.status() != psutil.STATUS_ZOMBIE]


def test_a_pdf_uploaded_in_the_admin_is_cited_over_rest_and_sigterm_stops_everything(tmp_path):
    with (
        serving(tmp_path) as server,
        httpx.Client(base_url=server.url, follow_redirects=True, timeout=300, trust_env=False) as browser,
    ):
        login = browser.get("/").url
        assert "Add a course" in submit(browser, login, {"username": "admin", "password": server.password}).text
        course = {"code": "BIO200", "time_zone": "UTC", "_save": "Save"}
        no_staff = {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
        upload = submit(browser, "/admin/courses/course/add/", course | no_staff).url.join("../upload/")
        materials = submit(browser, upload, {}, files={"files": ("syllabus.pdf", syllabus_pdf())}).url
        eventually(lambda: "1 taken" in browser.get(materials).text)

        key = askcourse(tmp_path, "apikey", "lms", "--course", "bio200").stdout.splitlines()[-1]
        question, headers = {"question": "What is the late policy?"}, {"Authorization": f"Bearer {key}"}
        answer = browser.post("/api/v1/courses/bio200/ask/", json=question, headers=headers).json()

        assert "loses 15%" in answer["answer"]
        citation = answer["citations"][0]
        assert (citation["material"], citation["locator"]["page"]) == ("syllabus.pdf", 2)
        assert '<mark id="quote">' in httpx.get(citation["url"], trust_env=False).text
        assert browser.get("/healthz").json() == {"status": "ok", "worker": "alive"}
        assert browser.get("/static/admin/css/base.css").status_code == 200
        family = psutil.Process(server.process.pid).children(recursive=True)
        assert not any("libtorch" in area.path for process in running(family) for area in process.memory_maps())

        server.process.terminate()

        assert server.process.wait(60) == 0
        eventually(lambda: not running(family), seconds=10)
        assert "Traceback" not in server.log.read_text()

    with serving(tmp_path, "--demo", "--no-worker", **install_light_plugin(tmp_path)) as again:
        assert not again.password
        demo = re.search(r"Ask the sample course: (\S+)", again.log.read_text())[1]
        assert "Questions to try" in httpx.get(demo, timeout=60, trust_env=False).text
        health = httpx.get(f"{again.url}/healthz", timeout=60, trust_env=False)
        assert (health.status_code, health.json()["worker"]) == (200, "dead")
        family = psutil.Process(again.process.pid).children(recursive=True)
        again.process.kill()
        eventually(lambda: not running(family), seconds=10)


def test_mistakes_in_the_shell_are_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        mistakes = [
            (["ask", "CS999", "When is the exam?"], {}, "no course called 'CS999'"),
            (["serve", "--port", busy.getsockname()[1]], {}, "already in use"),
            (["serve", "--port", 0], {"ASKCOURSE_DEFAULTS": "reranker=gone"}, "DEFAULTS is not valid: There is no"),
            (["qcluster"], {"ASKCOURSE_DEFAULTS": "reranker.model=gone"}, "DEFAULTS is not valid: There is no"),
            (["ingest", "CS101"], {}, "required: PATH"),
            (["plugins"], {"ASKCOURSE_MAX_PAGES": "many"}, "ASKCOURSE_MAX_PAGES is not valid"),
        ]
        for words, variables, cause in mistakes:
            ran = askcourse(tmp_path / "new", *words, **variables)
            assert ran.returncode and not ran.stdout, words
            assert len(ran.stderr.splitlines()) == 1 and cause in ran.stderr, ran.stderr


def test_the_site_outlives_killed_workers_and_ignores_modules_in_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "courses.py").write_text("raise SystemExit('a stray module was run')")
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path)
    with (
        serving(home, **install_light_plugin(home)) as server,
        httpx.Client(base_url=server.url, follow_redirects=True, timeout=60, trust_env=False) as browser,
    ):
        eventually(lambda: browser.get("/healthz").json()["status"] == "ok")
        (cluster,) = [child for child in psutil.Process(server.process.pid).children() if "qcluster" in child.cmdline()]
        (guard,) = cluster.children()
        eventually(lambda: len(guard.children()) == 3)
        time.sleep(1)  # until each waits on its queue
        for process in guard.children():
            process.kill()

        submit(browser, browser.get("/").url, {"username": "admin", "password": server.password})
        course = {"code": "BIO200", "time_zone": "UTC", "memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
        upload = submit(browser, "/admin/courses/course/add/", course | {"_save": "Save"}).url.join("../upload/")
        materials = submit(browser, upload, {}, files={"files": ("notes.txt", b"The exam is on Monday.")}).url
        eventually(lambda: "1 taken" in browser.get(materials).text, seconds=60)


def test_a_read_only_data_folder_is_named_in_one_line(tmp_path):
    (tmp_path / "secret-key").write_text("k" * 50)
    tmp_path.chmod(0o500)
    without_privileges = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    for words in (["ask", "CS101", "When?"], ["migrate"]):
        command = [*without_privileges, sys.executable, "-m", "api", *words]
        ran = subprocess.run(command, env=environment(tmp_path), capture_output=True, text=True, check=False)
        assert ran.returncode and ran.stderr.count("\n") == 1 and "is read-only" in ran.stderr, ran.stderr


def test_a_character_that_the_terminal_lacks_is_escaped(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("The exam (期末) is on Monday.", "utf-8")
    ran = askcourse(tmp_path, "extract", notes, PYTHONIOENCODING="ascii")
    assert (ran.returncode, ran.stdout.strip()) == (0, r"The exam (\u671f\u672b) is on Monday.")
