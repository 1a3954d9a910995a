"""Score a new user's jobs on six real applications, which are seeded with known content.

    benchmark_first_meeting.py install [APP]
    benchmark_first_meeting.py serve APP                       print its jobs; serve until Ctrl-C
    benchmark_first_meeting.py score [APP [JOB]] [--keep DIR]  print the totals as JSON

Installing needs micromamba. The applications go to $FIRST_MEETING_CACHE, or else to
`first-meeting` in the user's cache folder. docs/benchmarks.md says how values are counted.
"""

import argparse
import json
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from first_meeting.application import Application, ApplicationError
from first_meeting.apps import APPLICATIONS
from first_meeting.attempts import Attempt, attempt_job, totals
from first_meeting.jobs import PASSWORD, Job


def serve(application: Application) -> None:
    with application.served():
        print(f"export YOSOI_PASSWORD={PASSWORD}")
        for job in application.jobs():
            print(f"yosoi-browser crawl '{job.start}' {job.flags}  # {job.name}")
        print(f"ready at {application.url}", flush=True)
        signal.pause()


def score(
    applications: list[Application], job_name: str | None, program: str, folder: Path
) -> None:
    attempts: dict[str, Attempt] = {}
    for application in applications:
        for job in jobs_named(job_name, application):
            name = f"{application.name}-{job.name}"
            with application.served():  # anew, since a crawl may change what the next one sees
                attempts[name] = attempt_job(program, job, folder / name)
            print(name, json.dumps(attempts[name].figures()), file=sys.stderr)
    print(f"each job's output and faults.txt are in {folder}", file=sys.stderr)
    print(json.dumps(totals(attempts)))


def jobs_named(name: str | None, application: Application) -> list[Job]:
    jobs = {job.name: job for job in application.jobs()}
    if name is None:
        return list(jobs.values())
    if name not in jobs:
        sys.exit(f"{application.name} has no job {name!r}; its jobs are {', '.join(jobs)}")
    return [jobs[name]]


def find_program(name: str) -> str:
    """Its whole path, since each job runs in a folder of its own."""
    path = shutil.which(name)
    if path is None:
        sys.exit(f"cannot run {name}; activate the project's environment, or give --program")
    return str(Path(path).absolute())


def new_folder_in(parent: Path) -> Path:
    """Each scoring has its own, so that none resumes or replaces an earlier one's crawls."""
    parent.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix="first-meeting-", dir=parent))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("install").add_argument("app", nargs="?", choices=APPLICATIONS)
    commands.add_parser("serve").add_argument("app", choices=APPLICATIONS)
    scoring = commands.add_parser("score")
    scoring.add_argument("app", nargs="?", choices=APPLICATIONS)
    scoring.add_argument("job", nargs="?")
    scoring.add_argument(
        "--keep",
        type=Path,
        default=Path(tempfile.gettempdir()),
        metavar="DIR",
        help="where to make the folder with each job's output and faults",
    )
    scoring.add_argument("--program", default="yosoi-browser", help="the executable to score")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    applications = [APPLICATIONS[arguments.app]] if arguments.app else list(APPLICATIONS.values())
    try:
        if arguments.command == "install":
            for application in applications:
                application.install()
        elif arguments.command == "serve":
            serve(applications[0])
        else:
            program = find_program(arguments.program)
            score(applications, arguments.job, program, new_folder_in(arguments.keep))
    except ApplicationError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
