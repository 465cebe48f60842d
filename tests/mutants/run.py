"""Applies each small fault to a copy of its subject, and names the requirements that caught it.

python -m tests.mutants.run [interpreter] [dashboard] [operator] [--only NAME] [--jobs N]
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed

from tests.mutants.faults import SUBJECTS, Fault, faults_of
from tests.support import new_user


def failures(user, *words):
    """The results that failed. An error says nothing of a fault, so it stops all."""
    user.do("run", *words, statuses=(0, 1))
    return [result for result in user.report()["results"] if result["outcome"] == "failed"]


def try_together(faults):
    """Each faulty file is a subject of its own, so one run judges them all."""
    with new_user() as user:
        failed = failures(user, faults[0].subject, *(fault.write(user.folder) for fault in faults))
    return [
        (fault, {result["requirement"] for result in failed if result["subject"] == fault.file_name})
        for fault in faults
    ]


def try_alone(fault):
    """A failed control shows nothing of the requirement itself, so it counts only on an unchanged subject."""
    with new_user() as user:
        failed = failures(user, fault.write(user.folder), "-k", " or ".join(fault.catches), *fault.options)
    return [(fault, {one["requirement"] for one in failed if not (fault.find and one["in_control"])})]


def trials(subject, faults):
    """Each is a function and its argument. Whatever a fault must fail, the unchanged subject must pass."""
    if together := [fault for fault in faults if not fault.catches]:
        yield try_together, [Fault(subject, "unchanged"), *together]
    alone = [fault for fault in faults if fault.catches]
    for options in sorted({tuple(fault.options) for fault in alone}):
        named = {one for fault in alone if tuple(fault.options) == options for one in fault.catches}
        yield try_alone, Fault(subject, "unchanged", catches=sorted(named), options=list(options))
    for fault in alone:
        yield try_alone, fault


def complaint(fault, failed):
    if not fault.find:
        return "MUST PASS" if failed else ""
    if missed := set(fault.catches) - failed:
        return f"MISSED BY {', '.join(sorted(missed))}"
    return "" if failed else "SURVIVED"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("subjects", nargs="*", metavar="SUBJECT", help=", ".join(SUBJECTS))
    parser.add_argument("--only", action="append", metavar="NAME", help="only this fault; repeatable")
    parser.add_argument("--jobs", type=int, default=3, metavar="N", help="runs at once, of up to 6 GB each")
    arguments = parser.parse_args()

    chosen = {
        subject: [one for one in faults_of(subject) if not arguments.only or one.name in arguments.only]
        for subject in arguments.subjects or SUBJECTS
    }
    if not any(chosen.values()):
        parser.error("no such fault")
    complaints, pool = [], ThreadPoolExecutor(arguments.jobs)
    try:
        for done in as_completed([pool.submit(*trial) for one in chosen.items() for trial in trials(*one)]):
            for fault, failed in done.result():
                complaints.append(complaint(fault, failed))
                told = f"{', '.join(sorted(failed))} {complaints[-1]}".strip()
                print(f"{fault.subject:<12} {fault.name:<45} {told}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    print(
        f"{sum(map(len, chosen.values()))} faults were tried; {sum(map(bool, complaints))} trials went wrong"
    )
    return int(any(complaints))


if __name__ == "__main__":
    sys.exit(main())
