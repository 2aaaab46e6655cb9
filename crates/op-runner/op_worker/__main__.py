"""Answers the supervisor's requests until it closes the pipe."""

import gc
import importlib
import sys

from .wire import Channel, Refusal, describe


def main() -> None:
    channel = Channel()
    gc.disable()
    # Only now, so that nothing which the framework prints can reach the pipe.
    module = importlib.import_module(sys.argv[2])
    # Its own objects last as long as the process, and searching them for garbage is slow.
    gc.freeze()
    gc.enable()
    service = module.Service()
    for request in channel.requests():
        try:
            reply = getattr(service, request.pop("op"))(**request)
        except Refusal as refusal:
            reply = {"error": vars(refusal)}
        except Exception as error:
            reply = {"error": {"reason": None, "column": None, "message": describe(error)}}
        channel.send(reply)


main()
