"""Roundup, an issue tracker, with its classic template."""

from first_meeting.application import HOST, Application
from first_meeting.jobs import PASSWORD, AnyOf, Job, Record, details, fields, pick

SEARCH_FOR_ALL = "issue?@columns=id,activity,title,creator,assignedto,status&@sort=-id&@pagesize=8"


class Roundup(Application):
    name = "roundup"
    port = 8903

    def seed(self) -> None:
        options = [
            f"tracker_name={self.content['name']}",
            f"tracker_web={self.url}/",
            "mail_domain=example.org",
            f"mail_host={HOST}",
            "mail_debug=mail.txt",  # in place of sending it
        ]
        self.run(
            "roundup-admin", "-i", "tracker", "install", "classic", "sqlite", ",".join(options)
        )
        self.run("roundup-admin", "-i", "tracker", "initialise", PASSWORD)
        self.run("python", self.source / "seed.py")

    def server_command(self) -> list[str]:
        return ["python", str(self.source / "server.py"), HOST, str(self.port)]

    def jobs(self) -> list[Job]:
        issues = [
            self.true_issue(number, item) for number, item in enumerate(self.content["issues"], 1)
        ]
        on_a_page = "title status priority assignee tags created _url"
        in_a_row = "id title status reporter assignee"
        return [
            Job(
                "issues",
                start=f"{self.url}/",
                flags=fields("title status priority assignee? tags?:list created:date"),
                key="title",
                truth=[pick(issue, on_a_page) for issue in issues],
            ),
            Job(
                "search",
                start=f"{self.url}/{SEARCH_FOR_ALL}",
                flags="--root auto --paginate " + fields("id:int title status reporter assignee?"),
                key="title",
                truth=[pick(issue, in_a_row) for issue in issues],
            ),
            Job(
                "discussions",
                start=f"{self.url}/",
                flags=f"--root auto {fields('title status')} "
                + details("priority comments[].author comments[].text"),
                key="title",
                truth=[pick(issue, "title status priority comments") for issue in issues],
            ),
        ]

    def true_issue(self, number: int, item: Record) -> Record:
        messages = [{"author": author, "text": text} for author, text in item["messages"]]
        return {
            **pick(item, "title status priority"),
            "id": number,
            "reporter": messages[0]["author"],
            "assignee": item.get("assignee"),
            "tags": item.get("keywords"),
            "created": item["date"],
            "comments": AnyOf(messages, messages[1:]),  # the first may be called the description
            "_url": f"{self.url}/issue{number}",
        }
