"""Answers the supervisor's requests until it closes the pipe."""

import os
import signal
import threading
import time

from .wire import Channel, Refusal, describe


def die_with_parent() -> None:
    """Ends this process group if the supervisor is killed while a call hangs."""
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    channel = Channel()
    if os.name == "posix":
        threading.Thread(target=die_with_parent, daemon=True).start()
    # Only now, so that nothing which PyTorch prints can reach the pipe.
    from .service import Service

    service = Service()
    for request in channel.requests():
        try:
            reply = getattr(service, request.pop("op"))(**request)
        except Refusal as refusal:
            reply = {"error": vars(refusal)}
        except Exception as error:
            reply = {"error": {"reason": None, "column": None, "message": describe(error)}}
        channel.send(reply)


main()
