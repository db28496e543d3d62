"""Serves the methods of an object as the operations of a driver."""

import logging

from serving import serve


def serve_steps(version, steps):
    def step(command):
        return getattr(steps, command.op)(command)

    logging.basicConfig()
    serve(version, step, step, step)
