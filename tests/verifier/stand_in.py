"""Stands in for Dafny 4.11, both the command and the server, with each trap that the server was seen to have.

A declaration is one line. A predicate has nothing to prove, `ensures false` fails, one named `Hard` never ends, and
`???` does not parse. A comment `// server: WORD` makes the server misbehave. Its first argument is its version.
"""

import json
import os
import queue
import re
import subprocess
import sys
import threading
import time
import tomllib
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

SOLVER = "import time\nwhile True: sum(range(200_000)); time.sleep(0.02) # stand-in solver"
FAILURE = "a postcondition could not be proved on this return path"
RELATED = "this is the postcondition that could not be proved"
WARNING = "assume statement has no {:axiom} annotation"
TIMED_OUT = "Verification of '{}' timed out after {} seconds."


def note(*words):
    with Path(os.environ.get("STAND_IN_LOG", os.devnull)).open("a", encoding="utf-8") as log:
        print(*words, file=log)


def start_solver():
    solver = subprocess.Popen([sys.executable, "-S", "-c", SOLVER], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    threading.Thread(target=solver.wait, daemon=True).start()
    return solver


def find(text, pattern):
    """The line, the column in UTF-16 units, the match and the whole line of each."""
    for number, line in enumerate(text.split("\n")):
        if match := re.search(pattern, line):
            yield number, len(line[: match.start(1)].encode("utf-16-le")) // 2, match[1], line


def declarations(text):
    return list(find(text, r"\b(?:method|lemma|predicate) (?:\{:\w+\} )?(\w+)"))


def program(roots):
    files = list(roots)
    for path in files:
        names = re.findall(r'include "(.*?)"', path.read_text(encoding="utf-8"))
        files += [path.parent / name for name in names if path.parent / name not in files]
    return files


def prove(declaration, seconds):
    """None, or the error's column, its text and whether it has a related place."""
    _, column, name, line = declaration
    if name == "Hard":
        solver = start_solver()
        try:
            solver.wait(seconds or None)
        except subprocess.TimeoutExpired:
            solver.kill()
            return column, TIMED_OUT.format(name, seconds), False
        return column, "Broken pipe", False
    return (next(find(line, "(false)"))[1], FAILURE, True) if "ensures false" in line else None


def command(arguments, seconds):
    roots = [Path(argument) for argument in arguments if argument.endswith(".dfy")]
    texts = {path: path.read_text(encoding="utf-8") for path in program(roots)}
    for path, text in texts.items():
        for line, column, *_ in find(text, r"(assume)"):
            print(f"{path}({line + 1},{column}): Warning: {WARNING}")
        for line, column, *_ in find(text, r"(\?\?\?)"):
            print(f"{path}({line + 1},{column}): Error: invalid declaration")
            return 2
    verified = texts if "--verify-included-files" in arguments else roots
    work = [(path, each) for path in verified for each in declarations(texts[path])]
    rows, errors, timeouts = [], 0, 0
    for done, (path, declaration) in enumerate(work):
        line, column, name, text = declaration
        print(f"Verified {done}/{len(work)} symbols. Waiting for {name} to verify.", flush=True)
        if "predicate" in text or ("{:only}" in texts[path] and "{:only}" not in text):
            continue
        error = prove(declaration, seconds)
        rows.append(f"{name} (correctness),{'Failed' if error else 'Passed'},00:00:00.01,1\n")
        if error:
            print(f"{path}({line + 1},{error[0]}): Error: {error[1]}")
            errors, timeouts = errors + error[2], timeouts + (not error[2])
        if error and error[2]:
            print(f"{path}({line + 1},{column}): Related location: {RELATED}")
    Path("log.csv").write_text("TestResult.DisplayName\n" + "".join(rows))
    passed = len(rows) - errors - timeouts
    print(f"Dafny program verifier finished with {passed} verified, {errors} errors, {timeouts} time outs")
    return 4 if errors or timeouts else 0


def span(line, column):
    return {"start": {"line": line, "character": column}, "end": {"line": line, "character": column + 1}}


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
    with SPEAKING:
        sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        sys.stdout.buffer.flush()


def obey_project(path):
    """Like the real one, it passes over a project that does not have the file."""
    for folder in path.parents:
        if (folder / "dfyconfig.toml").exists():
            project = tomllib.loads((folder / "dfyconfig.toml").read_text(encoding="utf-8"))
            if any(path.match(pattern) for pattern in project.get("includes", ["*.dfy"])):
                if "options" in project:
                    note("obeyed", folder)
                return folder / "dfyconfig.toml"
    return path


class Document:
    def __init__(self, uri, version, text, seconds):
        self.uri, self.version, self.text, self.seconds = uri, version, text, seconds
        self.path = Path(url2pathname(urlparse(uri).path))
        self.project = obey_project(self.path)
        self.trap = "".join(re.findall(r"// server: ([\w-]+)", text))
        self.declarations = {each[:2]: each for each in declarations(text)}
        self.statuses = dict.fromkeys(self.declarations, 0)
        self.diagnostics = []
        self.work = queue.SimpleQueue()
        self.closed = False
        threading.Thread(target=self.prove_all, daemon=True).start()

    def tell(self, method, **params):
        if not self.closed:
            send(method=method, params={"uri": self.uri, "version": self.version, **params})

    def report(self, line, column, text, **more):
        self.diagnostics.insert(0, {"range": span(line, column), "severity": 1, "message": text, **more})
        self.tell("textDocument/publishDiagnostics", diagnostics=self.diagnostics)

    def set_status(self, changes):
        self.statuses |= changes
        named = [{"nameRange": span(*place), "status": status} for place, status in self.statuses.items()]
        self.tell("dafny/textDocument/symbolStatus", namedVerifiables=named)

    def open(self):
        self.misbehave()
        self.tell("dafny/compilation/status", status="ResolutionStarted")
        for line, column, *_ in find(self.text, r"(assume)"):
            self.report(line, column, WARNING, severity=2, source="Verifier")
        for line, column, *_ in find(self.text, r"(\?\?\?)"):
            self.report(line, column, "invalid declaration", source="Parser")
            return self.tell("dafny/compilation/status", status="ParsingFailed")
        if any("???" in path.read_text(encoding="utf-8") for path in program([self.path])):
            fault = {"range": span(0, 0), "severity": 1, "source": "Parser", "message": "the file contains error(s)"}
            self.tell("textDocument/publishDiagnostics", uri=self.project.as_uri(), diagnostics=[fault])
            return self.tell("dafny/compilation/status", status="ParsingFailed")
        self.set_status({})
        return self.tell("dafny/compilation/status", status="ResolutionSucceeded")

    def misbehave(self):
        match self.trap:
            case "silent":
                time.sleep(120)
            case "dies":
                start_solver()
                os._exit(134)
            case "garbage":
                print("Unhandled exception", flush=True)
            case "asks":
                send(id=1, method="workspace/configuration", params={})
            case "internal":
                self.tell("dafny/compilation/status", status="InternalException")
            case "new-status":
                self.set_status(dict.fromkeys(self.statuses, 3))
            case "overtaken":
                self.tell("dafny/textDocument/symbolStatus", version=None, namedVerifiables=[])
                self.tell("dafny/compilation/status", version=self.version - 1, status="ResolutionSucceeded")

    def prove_all(self):
        while (place := self.work.get()) and not self.closed:
            declaration = self.declarations[place]
            error = None
            if "predicate" not in declaration[3] and ("{:only}" not in self.text or "{:only}" in declaration[3]):
                self.set_status({place: 2})
                error = prove(declaration, self.seconds)
            if self.trap == "solver-dies":
                self.report(*place, "Broken pipe")
            elif error:
                related = [{"location": {"uri": self.uri, "range": span(*place)}, "message": RELATED}]
                self.report(place[0], *error[:2], source="Verifier", relatedInformation=related if error[2] else [])
            self.set_status({place: 4 if error or self.trap in ("solver-dies", "no-error") else 5})

    def close(self):
        """Its solver is left running."""
        self.closed = True
        self.work.put(None)
        send(method="dafny/textDocument/symbolStatus", params={"uri": self.uri, "namedVerifiables": []})
        send(method="dafny/compilation/status", params={"uri": self.uri, "status": "Parsing"})
        if self.trap == "late-solver":
            threading.Timer(0.3, lambda: note("late", start_solver().pid)).start()


def serve(arguments, seconds):
    if not any(argument.startswith("--log-location") for argument in arguments):
        note("littered")
    documents = {}
    while header := sys.stdin.buffer.readline():
        sys.stdin.buffer.readline()
        message = json.loads(sys.stdin.buffer.read(int(header.split()[1])))
        document = (message.get("params") or {}).get("textDocument", {})
        match message["method"]:
            case "initialize":
                send(id=message["id"], result={"capabilities": {}})
                send(method="telemetry/event", params={"kind": 0})
            case "textDocument/didOpen":
                documents[document["uri"]] = Document(document["uri"], document["version"], document["text"], seconds)
                documents[document["uri"]].open()
            case "textDocument/didClose":
                documents.pop(document["uri"]).close()
            case "dafny/textDocument/verifySymbol":
                place, opened = tuple(message["params"]["position"].values()), documents[document["uri"]]
                is_taken = place in opened.declarations and opened.trap != "declines"
                send(id=message["id"], result=is_taken)
                if is_taken:
                    opened.work.put(place)
    time.sleep(120)  # It outlives its input.


def main(version, *arguments):
    if arguments == ("--version",):
        print(version)
        return 0
    if arguments == ("verify", "--help"):
        print("  --progress <Symbol>\n  --resource-limit <limit>")
        return 0
    note(*arguments)
    seconds = int("".join(re.findall(r"--verification-time-limit=(\d+)", " ".join(arguments))) or 30)
    return serve(arguments, seconds) if arguments[0] == "server" else command(arguments, seconds)


SPEAKING = threading.Lock()

if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
