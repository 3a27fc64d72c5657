"""Under Python 3.13, eventlet prints a harmless traceback for each program that the agent runs."""
import sys


def report(unraisable):
    if getattr(unraisable.object, "__name__", None) != "_after_fork":
        sys.__unraisablehook__(unraisable)


sys.unraisablehook = report
