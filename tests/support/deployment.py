"""The Compose file, certificates and nginx, all on loopback."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.support import missing

ROOT = Path(__file__).parents[2]


def program(name):
    return shutil.which(name) or missing(name)


def compose(**variables):
    files = ["--env-file", os.devnull, "-f", ROOT / "docker-compose.yml"]
    command = [program("docker-compose"), *files, "config", "--format", "json"]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def certify(folder, days=30, name="IP:127.0.0.1"):
    """Makes key.pem and fullchain.pem, which is its own authority."""
    folder.mkdir(exist_ok=True)
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
    names = f"-subj /CN={folder.name} -addext subjectAltName={name}"
    command = f"openssl req -x509 {key} -out fullchain.pem -days {days} {names}"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "fullchain.pem"


def manuals_nginx(certificates):
    site = re.search("```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)[1]
    return site.replace("/etc/ssl/pixelguess", str(certificates))


def run_nginx(service, sites):
    folder = service.folder
    temporary = " ".join(
        f"{kind}_temp_path {folder}/{kind};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"http {{ access_log off; {temporary}\n{sites} }}"
    )
    service.start("-e", "stderr", "-c", folder / "nginx.conf", program=[program("nginx")])
