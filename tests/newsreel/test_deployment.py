"""The set-ups of docs/deployment.md with their real servers, and the worker as macOS starts it."""

import io
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import av
import psutil
import psycopg
import pytest
import requests
import trustme
import yaml

from newsreel.web.files.renders import MAX_RENDER_MINUTES
from studio.processes import (
    COMMAND,
    environment,
    eventually,
    free_port,
    is_listening,
    newsreel,
    postgres_programs,
    serving,
    stopped_after,
    team_servers,
)
from studio.synthetic_media import Audio, tone, write_media
from tests.bulletins import captioned

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "deployment.md").read_text()
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
PASSWORD = "a/b@c:d#e?f%41 $g'\"\\ü"
SPAWNING = """
import sys
if "newsreel.celery" in sys.orig_argv:
    import billiard
    billiard.set_start_method("spawn")
"""


def needs(program, name):
    return pytest.mark.skipif(not program and not os.environ.get("CI"), reason=f"needs {name}")


@pytest.fixture
def tls(tmp_path):
    """The files of an authority of our own, and of its certificate for localhost."""
    files = SimpleNamespace(**{name: tmp_path / f"{name}.pem" for name in ("ca", "fullchain", "privkey")})
    authority = trustme.CA()
    certificate = authority.issue_cert("localhost")
    authority.cert_pem.write_to_path(files.ca)
    certificate.cert_chain_pems[0].write_to_path(files.fullchain)
    certificate.private_key_pem.write_to_path(files.privkey)
    return files


@contextmanager
def nginx_as_documented(folder, site):
    """Yields its address. Only the host, the ports and the certificate's folder differ from the manual's."""
    port, server = free_port(), re.search(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)[1]
    ours = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "news.example.org": "localhost",
        "/etc/ssl/newsreel": str(folder),
        "http://127.0.0.1:8000": site,
    }
    for documented, replacement in ours.items():
        assert documented in server
        server = server.replace(documented, replacement)
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    alone = f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{alone} http {{ access_log off; {scratch} {server} }}")
    with stopped_after(subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"])):
        eventually(lambda: is_listening(port), 20)
        yield f"https://localhost:{port}"


@needs(NGINX, "nginx")
def test_behind_nginx_a_person_logs_in_uploads_seeks_and_takes_a_clip(tmp_path, tls, monkeypatch):
    home, team = tmp_path / "home", {"NEWSREEL_HOSTS": "localhost", "NEWSREEL_HTTPS": "1"}
    sound = write_media(tmp_path / "radio.wav", Audio(tone(40), "pcm_s16le")).read_bytes()
    assert len(sound) > 1 << 20  # nginx's own limit
    assert newsreel(home, "user", "ana", stdin="harbour at dawn\n").returncode == 0
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tls.ca))
    with serving(home, **team) as inner, nginx_as_documented(tmp_path, inner) as site, requests.Session() as ana:
        ana.headers["Accept"] = "text/html"
        login = ana.get(f"{site}/activity/")
        assert login.url == f"{site}/login/?next=/activity/"
        ana.headers.update({"Origin": site, "X-CSRFToken": ana.cookies["newsreel_csrf"]})
        assert ana.post(login.url, {"username": "ana", "password": "harbour at dawn"}).url == f"{site}/activity/"
        assert {cookie.name for cookie in ana.cookies if cookie.secure} == {"newsreel_csrf", "newsreel_session"}
        ana.headers["X-CSRFToken"] = ana.cookies["newsreel_csrf"]
        assert ana.post(f"{site}/api/uploads?name=radio.wav", sound).ok
        recording = eventually(lambda: re.search(r"/r/\w+/", ana.get(f"{site}/recordings/").text), pause=0.3)[0]
        part = eventually(lambda: ana.get(f"{site}{recording}media", headers={"Range": "bytes=1000-1999"}))
        assert (part.status_code, part.content) == (206, sound[1000:2000])
        with av.open(io.BytesIO(ana.get(f"{site}{recording}clip.m4a?start=5&end=8").content)) as clip:
            assert clip.duration / 1e6 == pytest.approx(3, abs=1)
        assert requests.get(f"{site}/api/search?q=ferry").status_code == 401
    assert int(re.search(r"proxy_read_timeout (\d+)h", MANUAL)[1]) * 60 > MAX_RENDER_MINUTES


@contextmanager
def redis_with_tls(folder, tls):
    port = free_port()
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no --loglevel warning".split()
    files = ["--tls-cert-file", tls.fullchain, "--tls-key-file", tls.privkey]
    with stopped_after(subprocess.Popen(["redis-server", *options, *files], cwd=folder)):
        eventually(lambda: is_listening(port), 20)
        yield port


@contextmanager
def spawning_server(folder, **variables):
    """Serves an archive with one file to read, and has Celery spawn as on macOS. Yields a process and its log."""
    (folder / "in").mkdir(parents=True)
    captioned(folder / "in" / "ferry.srt")
    (folder / "in" / "dj_database_url.py").write_text("raise SystemExit('imported from the current folder')")
    (folder / "sitecustomize.py").write_text(SPAWNING)
    variables["PYTHONPATH"] = os.pathsep.join([str(folder), str(ROOT)])
    command = [COMMAND[0], "-P", *COMMAND[1:], "serve", folder / "in", "--port", str(free_port())]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, env=environment(folder / "home", **variables), stderr=log, cwd=folder / "in")
    with stopped_after(server):
        yield psutil.Process(server.pid), (folder / "log").read_text


def assert_a_spawned_process_reads_the_file(folder, **variables):
    with spawning_server(folder, **variables) as (server, log):
        eventually(lambda: re.search("INFO ingest.*ferry.srt|Traceback", log()))
        assert any("--billiard-fork" in child.cmdline() for child in server.children(recursive=True))
        assert "Traceback" not in log()
    assert "The ferry left" in newsreel(folder / "home", "export").stdout


def test_a_worker_whose_processes_are_spawned_runs_its_jobs(tmp_path):
    assert_a_spawned_process_reads_the_file(tmp_path)


@needs(shutil.which("redis-server"), "Redis")
def test_a_broker_is_used_once_its_authority_is_trusted(tmp_path, tls):
    with redis_with_tls(tmp_path, tls) as port:
        address = f"rediss://localhost:{port}?ssl_ca_certs={tls.ca}"
        assert_a_spawned_process_reads_the_file(tmp_path, NEWSREEL_BROKER_URL=address)


@needs(shutil.which("redis-server"), "Redis")
@pytest.mark.parametrize(
    ("address", "reason"),
    [("localhost:{port}", "unable to get local issuer"), ("127.0.0.1:{port}?ssl_ca_certs={ca}", "mismatch")],
)
def test_a_broker_with_a_stranger_s_or_another_host_s_certificate_is_refused(tmp_path, tls, address, reason):
    connect = "from newsreel.celery import app; app.connection().ensure_connection(max_retries=0)"
    with redis_with_tls(tmp_path, tls) as port:
        variables = environment(tmp_path, NEWSREEL_BROKER_URL=f"rediss://{address.format(port=port, ca=tls.ca)}")
        run = subprocess.run([COMMAND[0], "-c", connect], env=variables, capture_output=True, text=True)
    assert run.returncode == 1 and "CERTIFICATE_VERIFY_FAILED" in run.stderr and reason in run.stderr


@needs(postgres_programs() and shutil.which("redis-server"), "PostgreSQL and Redis")
def test_the_password_of_compose_may_hold_any_character(tmp_path):
    described = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["site"]["environment"]
    with team_servers() as team, psycopg.connect(team["DATABASE_URL"], autocommit=True) as database:
        database.execute(psycopg.sql.SQL("ALTER ROLE newsreel PASSWORD {}").format(PASSWORD))
        database.execute("CREATE DATABASE newsreel")
        Path(database.execute("SHOW hba_file").fetchone()[0]).write_text("host all all 127.0.0.1/32 scram-sha-256")
        database.execute("SELECT pg_reload_conf()")

        def status(password):
            given = {
                name: re.sub(r"\$\{POSTGRES_PASSWORD.*?\}", lambda _: password, value)
                for name, value in described.items()
                if name == "DATABASE_URL" or "POSTGRES_PASSWORD" in value
            }
            given["DATABASE_URL"] = given["DATABASE_URL"].replace("@database", f"@127.0.0.1:{database.info.port}")
            return newsreel(tmp_path, "status", **given)

        assert status(PASSWORD).returncode == 0
        assert "password authentication failed" in status("another").stderr
