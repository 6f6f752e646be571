"""A parser plugin that does whatever its file says. The tests install it through an entry point."""

import os
import re
import signal
import subprocess
import sys
import time

from ragcore import Block, BlockKind, Document, Options, ParseError, Parser, hookimpl

print("a plugin that prints when it is imported")
if os.environ.get("UNRULY_DIES_AT_IMPORT"):
    os._exit(7)


class Unruly(Parser):
    name = "unruly"
    suffixes = (".unruly",)

    class Options(Options):
        greeting: str = "hello"

    def match(self, source):
        return 3 * (source.suffix in self.suffixes)

    def parse(self, source):
        text = getattr(self, source.path.read_text())(source)
        return Document((Block(BlockKind.PARAGRAPH, str(text)),))

    def pid(self, source):
        return os.getpid()

    def settings(self, source):
        return f"{self.options.greeting} {self.setup.language} {source.language} {source.include_notes} {source.name}"

    def chatter(self, source):
        print('{"result": null}\n' * 20_000, flush=True)
        os.write(2, b"\xff" * 200_000)
        return "é" * 300_000 + sys.stdin.read()

    def refuse(self, source):
        raise ParseError("It has a\0 password.")

    def hang(self, source):
        helper = subprocess.Popen(["sleep", "120"])
        source.path.with_suffix(".tmp").write_text(f"{os.getpid()} {helper.pid}")
        source.path.with_suffix(".tmp").rename(source.path.with_suffix(".pids"))
        re.match(r"(a+)+b", "a" * 40)  # holds the interpreter's lock, as C code can

    def leave_a_helper(self, source):
        return f"{os.getpid()} {subprocess.Popen(['sleep', '120']).pid}"

    def crash(self, source):
        os.kill(os.getpid(), signal.SIGSEGV)

    def quit(self, source):
        os._exit(3)

    def eat(self, source):
        meals = []
        for _ in range(100):
            meals.append(b"x" * 10_000_000)
            time.sleep(0.005)

    def gulp(self, source):
        try:
            return len(bytes(50_000_000_000))
        except Exception:
            raise ParseError("The file is damaged.") from None

    def feed_a_helper(self, source):
        subprocess.run([sys.executable, "-c", "import time; meal = b'x' * 400_000_000; time.sleep(20)"], check=False)


class Unbuildable(Unruly):
    name = "unbuildable"

    def __init__(self, *arguments):
        raise RuntimeError("no licence")


@hookimpl
def register_parsers():
    return [Unruly, Unbuildable]
