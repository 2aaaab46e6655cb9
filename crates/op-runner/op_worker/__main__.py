"""Answers the supervisor's requests until it closes the pipe."""

import gc

from .wire import Channel, Refusal, describe


def main() -> None:
    channel = Channel()
    gc.disable()
    # Only now, so that nothing which PyTorch prints can reach the pipe.
    from .service import Service

    # PyTorch's own objects last as long as the process, and searching them for garbage is slow.
    gc.freeze()
    gc.enable()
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
