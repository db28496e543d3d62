"""`--clock virtual`. A test that needs a jump waits for longer than the harness would."""

import http.server
import socket
import sys
import textwrap
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import HAS_CLOCK, PROGRAM, run_program
from jobs import READ_ORDERS, UNTIL_DRAINED, JobTest

STOCK = [sys.executable, "-B", str(Path(__file__).with_name("stock_service.py"))]
SHOW_LEDGER = ["--verify", 'tr "\\n" " " <"$MINI_BROKER_RUN_DIR/ledger"']


class SlowHandler(http.server.BaseHTTPRequestHandler):
    """Takes its time before the headers, and again before the body."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        before_headers, before_body = map(float, self.path[1:].split("/"))
        time.sleep(before_headers)
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n")
        time.sleep(before_body)
        self.wfile.write(b"ok")


@unittest.skipUnless(HAS_CLOCK, "this build has no virtual clock")
class VirtualClockTest(JobTest):
    def run_virtual(self, *arguments, **options):
        return run_program("run", "--clock", "virtual", *arguments, **options)

    def assert_script_passes(self, script, *arguments):
        command = [sys.executable, "-c", textwrap.dedent(script), *arguments]
        self.assert_status(self.run_virtual("--allow-idle", "--", *command), 0)

    def slow_server(self):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), SlowHandler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return str(server.server_port)


class Jumps(VirtualClockTest):
    def test_a_shell_and_its_children_share_the_clock(self):
        script = "a=$(date +%s); sleep 3600 & (sleep 7200 &); wait; echo $(($(date +%s) - a))"
        result = self.run_virtual("--allow-idle", "--", "sh", "-c", script)
        self.assertIn(result.stdout, ("3600\n", "3601\n"))

    def test_threads_forks_and_asyncio_wait_in_virtual_time(self):
        self.assert_script_passes("""
            import asyncio, os, subprocess, threading, time
            started = time.monotonic()
            assert not threading.Event().wait(1000)
            asyncio.run(asyncio.sleep(1000))
            if (child := os.fork()) == 0:
                time.sleep(1000)
                os._exit(0)
            os.waitpid(child, 0)
            subprocess.run(["sleep", "1000"], check=True)
            assert 4000 <= time.monotonic() - started < 4010
        """)

    def test_a_killed_or_stopped_child_holds_nothing_up(self):
        self.assert_script_passes("""
            import signal, subprocess, time
            killed, stopped = (subprocess.Popen(["sleep", "50"]) for _ in range(2))
            time.sleep(10)
            killed.kill()
            stopped.send_signal(signal.SIGSTOP)
            time.sleep(1000)
            assert stopped.poll() is None
            stopped.send_signal(signal.SIGCONT)
            assert stopped.wait() == 0
        """)

    def test_an_existing_preload_is_kept_and_no_signal_is_taken(self):
        script = "grep -c libm.so /proc/$$/maps; grep -E 'Sig(Cgt|Blk)|Threads' /proc/self/status"
        arguments = ["--allow-idle", "--", "sh", "-c", f"echo $LD_PRELOAD >&2; {script}"]
        env = {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"}
        virtual = self.run_virtual(*arguments, env=env)
        self.assertEqual(virtual.stdout, run_program("run", *arguments, env=env).stdout)
        self.assertTrue(virtual.stderr.endswith(":libm.so.6\n"), virtual.stderr)

    def test_the_library_needs_only_glibc(self):
        script = 'exec sed -n "s|.*/\\(lib[^.-]*\\).*|\\1|p" /proc/self/maps'
        plain, virtual = (
            set(run_program("run", *clock, "--allow-idle", "--", "sh", "-c", script).stdout.split())
            for clock in ([], ["--clock", "virtual"])
        )
        self.assertIn("libc", virtual)
        self.assertLessEqual(virtual - plain, {"libdl", "libpthread", "librt"})

    def test_a_run_inside_a_run_stays_on_the_outer_clock(self):
        inner = [PROGRAM, "run", "--clock", "virtual", "--allow-idle", "--", "sleep", "2"]
        self.assert_status(self.run_virtual("--allow-idle", "--", *inner), 0)

    def test_the_timeout_counts_virtual_time(self):
        result = self.run_virtual("--timeout", "10m", "--", "sleep", "601")
        self.assert_status(result, 1, "Timed out after 600 s waiting for the command to exit")

    def test_a_slow_verify_is_told_which_limit_it_passed(self):
        until = ["--topic", "orders", "--until", "has_members:billing,1", "--allow-idle"]
        result = self.run_virtual(*until, "--verify", "sleep 1000", "--", *STOCK)
        self.assert_status(result, 1, "Timed out after 900 s waiting for --verify to exit")
        self.assert_mentions(result.stderr, "That is virtual time")

    def test_the_timeout_also_bounds_real_time(self):
        result = self.run_virtual("--timeout", "300ms", "--", "sh", "-c", "while :; do :; done")
        self.assert_status(result, 1, "Timed out after 0.3 s")

    def test_what_was_sent_just_before_the_exit_is_not_lost(self):
        produce = 'echo x | kcat -P -X acks=0 -b "$KAFKA_BOOTSTRAP_SERVERS" -t orders'
        self.assert_status(self.run_virtual("--topic", "orders", "--", "sh", "-c", produce), 0)


class StockSettings(VirtualClockTest):
    def test_an_eviction_at_an_automatic_commit_repeats_the_records(self):
        point = {"point": "about_to_commit", "topic": "orders", "partition": 0, "record": 1}
        rule = {"when": point | {"group": "billing"}, "then": [{"do": "evict_member"}]}
        result = self.run_virtual(*self.orders(rule), *UNTIL_DRAINED, *SHOW_LEDGER, "--", *STOCK)
        self.assert_status(result, 0)
        self.assertEqual(result.stdout, "0 1 0 1 ")

    def test_a_handler_outlasts_the_poll_interval(self):
        until = ["--until", "has_members:billing,1", "--until", "has_members:billing,0"]
        arguments = [*self.orders(), *until, *UNTIL_DRAINED, "--verify", "false"]
        result = self.run_virtual(*arguments, "--", *STOCK, "slow")
        self.assert_status(result, 1, "Application maximum poll interval (300000ms) exceeded")
        self.assert_mentions(result.stderr, "--verify exited", "virtual time")

    def test_the_control_port_and_the_registry_are_on_the_clock(self):
        rule = {"when": {"point": "processed"}, "then": [{"do": "delay", "ms": 900}]}
        result = self.run_virtual(*self.orders(rule), *UNTIL_DRAINED, "--", *STOCK, "report")
        self.assert_status(result, 0)

    def test_explore_is_on_it_by_default_and_judges_a_hang_by_it(self):
        options = ["--faults", "eviction", "--runs", "1", "--no-pairs", *UNTIL_DRAINED]
        result = run_program("explore", *self.orders(), *options, "--", *STOCK, "hang-after-loss")
        self.assert_status(result, 1, "virtual time")
        self.assertRegex(result.stderr, r"got no further for 6\d{5} ms")

    def test_a_service_that_recovers_after_very_many_wakeups_has_not_hung(self):
        options = ["--faults", "eviction", "--runs", "1", "--no-pairs", *UNTIL_DRAINED]
        result = run_program("explore", *self.orders(), *options, "--", *STOCK, "nap-after-loss")
        self.assert_status(result, 0, "1 passed")


class RealPace(VirtualClockTest):
    TICKER = """
        import sys, threading, time
        threading.Thread(target=lambda: [time.sleep(0.01) for _ in range(300)]).start()
        port = int(sys.argv[1])
    """

    def test_a_slow_server_causes_no_timeout(self):
        self.assert_script_passes(
            self.TICKER
            + """
        import urllib.request
        started = time.monotonic()
        assert urllib.request.urlopen(f"http://127.0.0.1:{port}/.2/.2", timeout=50).read() == b"ok"
        assert time.monotonic() - started > 0.3
            """,
            self.slow_server(),
        )

    def test_nor_in_an_event_loop_and_its_idle_connection_holds_nothing_up(self):
        self.assert_script_passes(
            self.TICKER
            + """
        import asyncio
        async def main():
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            listening = await asyncio.start_server(print, "127.0.0.1")
            writer.write(b"GET /.1/1.3 HTTP/1.1\\r\\n\\r\\n")
            await asyncio.wait_for(reader.readuntil(b"ok"), 50)
            await asyncio.sleep(1000)
        asyncio.run(main())
            """,
            self.slow_server(),
        )

    def test_a_timeout_that_real_time_gives_still_comes(self):
        with socket.create_server(("127.0.0.1", 0)) as mute:
            self.assert_script_passes(
                """
                import socket, sys, unittest
                connection = socket.create_connection(("127.0.0.1", int(sys.argv[1])), 0.2)
                connection.send(b"?")
                unittest.TestCase().assertRaises(TimeoutError, connection.recv, 1)
                """,
                str(mute.getsockname()[1]),
            )

    def test_a_server_that_is_starting_is_waited_for(self):
        with socket.socket() as late:
            late.bind(("127.0.0.1", 0))
            starting = threading.Timer(0.7, late.listen)
            starting.start()
            self.assert_script_passes(
                """
                import socket, sys, time
                for _ in range(500):
                    with socket.socket() as connection:
                        if connection.connect_ex(("127.0.0.1", int(sys.argv[1]))) == 0:
                            sys.exit(0)
                    time.sleep(0.1)
                sys.exit(1)
                """,
                str(late.getsockname()[1]),
            )
            starting.join()

    def test_a_server_on_the_clock_is_not_the_outside_world(self):
        self.assert_script_passes("""
            import socket, threading
            server = socket.create_server(("127.0.0.1", 0))
            client = socket.create_connection(server.getsockname(), 2000)
            client.send(b"?")
            threading.Timer(1000, server.accept()[0].send, [b"!"]).start()
            assert client.recv(1) == b"!"
        """)

    def test_a_child_that_is_not_on_the_clock_is_waited_for(self):
        self.assert_script_passes("""
            import subprocess
            subprocess.run(["/bin/sleep", "0.3"], env={}, timeout=50, check=True)
        """)

    def test_a_timer_that_sends_a_signal_is_not_jumped_over(self):
        self.assert_script_passes("""
            import signal, sys, time
            signal.signal(signal.SIGALRM, lambda *_: sys.exit(0))
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            time.sleep(50)
            sys.exit(1)
        """)

    def test_seconds_at_the_real_pace_are_explained(self):
        url = f"http://127.0.0.1:{self.slow_server()}/4/0"
        reasons = {
            "import signal, time; signal.alarm(50); time.sleep(4)": "a timer that sends a signal",
            f"import urllib.request as r; r.urlopen('{url}').read()": "waited for a server",
            "import subprocess; subprocess.run(['/bin/sleep', '4'], env={})": "(system call ",
        }

        def run(script):
            return self.run_virtual("--allow-idle", "--", sys.executable, "-c", script)

        with ThreadPoolExecutor() as pool:
            for result, reason in zip(pool.map(run, reasons), reasons.values(), strict=True):
                self.assert_status(result, 0, "kept to the real pace for ")
                self.assert_mentions(result.stderr, reason)
        self.assertEqual(self.run_virtual("--allow-idle", "--", "sleep", "50").stderr, "")

    def test_a_very_short_timer_does_not_make_the_clock_slower_than_real_time(self):
        script = """
            import os, threading, time
            def tick():
                while True:
                    # Measured in processor time, so that a fast machine falls behind too.
                    until = time.thread_time() + 0.005
                    while time.thread_time() < until:
                        pass
                    time.sleep(0.0001)
            threading.Thread(target=tick).start()
            time.sleep(4)
            os._exit(0)
        """
        command = [sys.executable, "-c", textwrap.dedent(script)]
        self.assert_status(self.run_virtual("--allow-idle", "--", *command), 0, "woke so often")

    def test_a_client_that_cannot_be_reached_runs_in_real_time_and_one_line_says_so(self):
        command = ["sh", "-c", f"env -u LD_PRELOAD {READ_ORDERS}"]
        explore = ["explore", "--faults", "leader_move", "--runs", "2"]
        for subcommand in (["run", "--clock", "virtual"], explore):
            result = run_program(*subcommand, *self.orders(), "--", *command)
            self.assert_status(result, 0)
            self.assertEqual(result.stderr.count("Ran in real time"), 1, result.stderr)
