"""An entrant that behaves or misbehaves as told: `bot.py MODE FOLDER`. It leaves its traces in FOLDER."""

import json
import os
import sys
import time

mode, folder = sys.argv[1:]


def note(name, text):
    with open(f"{folder}/{name}", "a") as file:
        file.write(f"{text}\n")


def leave_daemon():
    """A grandchild in a session of its own, which no signal to our process group reaches."""
    ready, tell = os.pipe()
    if not os.fork():
        os.setsid()
        if not os.fork():
            note("pids", os.getpid())
            os.write(tell, b".")
            time.sleep(600)
        os._exit(0)
    os.read(ready, 1)


def wait_in_trap():
    """If the test has set a trap, name the process that runs this game, and wait to be killed with it."""
    try:
        os.remove(f"{folder}/trap")
    except FileNotFoundError:
        return
    leave_daemon()
    with open(f"/proc/{os.getppid()}/stat") as supervisor:
        note("worker", supervisor.read().rpartition(")")[2].split()[1])
    time.sleep(600)


note("pids", os.getpid())
if mode == "daemon":
    leave_daemon()
for number, line in enumerate(sys.stdin):
    request = json.loads(line)
    legal = request["legal"] or [None]
    reply = json.dumps(
        {"action": legal[os.urandom(1)[0] % len(legal) if mode == "dice" else len(legal) // 3]}
    )
    match mode:
        case "spy":
            note(f"{os.getpid()}.requests", line.strip())
        case "trap" if number == 3:
            wait_in_trap()
        case "chatty":
            print("thinking " * 20_000, file=sys.stderr)
            reply = f"\ufeff{reply[:-1]}, " + '"mood": "fine"}\r\n'
        case "stalling" if os.path.getsize(f"{folder}/stalls") < 3:
            note("stalls", "")
            time.sleep(600)
        case "hang" | "daemon" if number == 1:
            time.sleep(600)
        case "slow":
            time.sleep(0.02)
        case "leaving" if not request["legal"]:
            sys.exit(4)
        case "crash":
            raise ValueError("\x1b[2Jno more")
        case "quitter" if not request["view"]["bag"]:
            sys.exit(3)
        case "once" if not os.path.exists(f"{folder}/once"):
            note("once", "")
            sys.exit(3)
        case "illegal":
            reply = '{"action": "bid 31"}'
        case "number":
            reply = '{"action": 3}'
        case "prose":
            reply = "\x1b[2JI bid three"
        case "deep":
            reply = "[" * 50_000
        case "twice":
            reply = f"{reply}\n{reply}"
        case "flood" | "shout":
            while True:
                os.write(1 if mode == "flood" else 2, b"x" * 4096)
        case "greedy":
            hoard = bytearray(2**30)
    os.write(1, f"{reply}\n".encode())
