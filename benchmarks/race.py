"""Times rivals in turns, each on one thread in a process of its own, so that each has its own CPU time and memory."""

import multiprocessing
import os
import time

import cv2
import numpy as np
from timing import peak_mb

_TURNS, _TURN_S = 10, 0.15


def _serve(make, pipe):
    cv2.setNumThreads(1)
    run = make()
    run()
    pipe.send(None)
    while pipe.recv():
        taken_s, cpu_s = [], time.process_time()
        while sum(taken_s) < _TURN_S:
            began = time.perf_counter()
            run()
            taken_s.append(time.perf_counter() - began)
        pipe.send((taken_s, time.process_time() - cpu_s, peak_mb(os.getpid())))


def race(makers):
    """Each maker returns the call to time. Yield its name, its times in ms, its CPU seconds a call, and its peak MB."""
    context, pipes = multiprocessing.get_context("spawn"), {}
    for name, make in makers.items():
        pipes[name], theirs = context.Pipe()
        context.Process(target=_serve, args=(make, theirs), daemon=True).start()
        theirs.close()
        pipes[name].recv()
    turns = [{name: pipe.send(True) or pipe.recv() for name, pipe in pipes.items()} for _ in range(_TURNS)]
    for name, pipe in pipes.items():
        pipe.send(False)
        taken_s, cpu_s, peaks = zip(*(turn[name] for turn in turns), strict=True)
        taken_ms = 1000 * np.concatenate(taken_s)
        yield name, taken_ms, sum(cpu_s) / len(taken_ms), max(peaks)
