"""The portable program works in a root that has no library but glibc."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILT = Path(__file__).resolve().parents[2] / "build/debug"
# The mounts are private to the command, and end with it.
ENTER = 'mount --rbind /dev "$0/dev" && mount --rbind /proc "$0/proc" && exec chroot "$0" "$@"'


class Portable(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        glibc = subprocess.check_output(["dpkg-query", "--listfiles", "libc6"], text=True).split()
        for name in [*glibc, "/bin/sh", "/bin/sleep"]:
            if os.path.isfile(name) and "/gconv/" not in name:
                copy = cls.root / name.lstrip("/")
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(name, copy)
        for folder in "dev", "proc", "tmp":
            (cls.root / folder).mkdir()
        shutil.copy(BUILT / "portable/mini-broker", cls.root / "portable")
        shutil.copy(BUILT / "bin/mini-broker", cls.root / "ordinary")

    def start(self, *command):
        process = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", ENTER, self.root, *command],
            env={"PATH": "/usr/sbin:/usr/bin:/bin"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def test_the_root_lacks_what_the_ordinary_program_needs(self):
        output, _ = self.start("/ordinary", "--version").communicate(timeout=60)
        self.assertIn("error while loading shared libraries", output)

    def test_keeps_records_of_each_codec_behind_tls(self):
        def serve():
            options = ["--port=0", "--tls", "--tls-dir=/tmp/tls", "--data-dir=/tmp/data"]
            server = self.start("/portable", "serve", *options)
            line = server.stdout.readline()
            self.assertIn("bootstrap", line)
            kcat = ["kcat", "-b", json.loads(line)["bootstrap"], "-t", "orders"]
            ca = f"ssl.ca.location={self.root}/tmp/tls/ca.pem"
            return server, [*kcat, "-X", "security.protocol=ssl", "-X", ca]

        # The broker checks each batch's CRC, over every length that is left by whole words.
        server, kcat = serve()
        values = ""
        for number, codec in enumerate(["none"] * 8 + ["gzip", "snappy", "lz4", "zstd"]):
            value = "x" * (1000 + number) + "\n"
            subprocess.run([*kcat, "-P", "-z", codec], input=value, text=True, check=True)
            values += value
        server.terminate()
        self.assertEqual(server.wait(timeout=60), 0)

        _, kcat = serve()
        read = [*kcat, "-C", "-e", "-q", "-X", "check.crcs=true"]
        self.assertEqual(subprocess.check_output(read, text=True, timeout=60), values)

    def test_carries_the_virtual_clock(self):
        # The command never connects, so the run fails, but only after an hour has passed for it.
        command = ["/bin/sh", "-c", "/bin/sleep 3600 && echo awake"]
        run = self.start("/portable", "run", "--clock=virtual", "--", *command)
        self.assertIn("awake", run.communicate(timeout=60)[0])

    def test_has_the_licence_of_each_library(self):
        licences = (BUILT / "portable/LICENSES-THIRD-PARTY.txt").read_text()
        for words in (
            "OpenSSL",
            "RE2",
            "PCRE2",
            "protobuf",
            "zstd",
            "Boost Software",
            "Runtime Library",
        ):
            self.assertTrue(words.lower() in licences.lower(), words)


if __name__ == "__main__":
    unittest.main()
