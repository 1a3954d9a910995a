"""Label Studio, an admin interface for annotating data: React, behind a sign-in."""

from first_meeting.application import HOST, Application
from first_meeting.jobs import Job, Record, fields


class LabelStudio(Application):
    name = "label_studio"
    port = 8905

    def settings(self) -> dict[str, str]:
        return {
            "LABEL_STUDIO_BASE_DATA_DIR": str(self.data),
            "LATEST_VERSION_CHECK": "false",
            "COLLECT_ANALYTICS": "false",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
            # No setting stops it from fetching its tips. Sent to its own port, that request fails.
            "HTTPS_PROXY": self.url,
        }

    def seed(self) -> None:
        self.run("python", self.source / "seed.py")

    def server_command(self) -> list[str]:
        address = [f"--internal-host={HOST}", f"--port={self.port}"]
        return ["label-studio", "start", "--no-browser", *address]

    def jobs(self) -> list[Job]:
        user = self.content["members"][0]["email"]
        signed_in = f"--login {self.url}/user/login/ --user {user} --root auto"
        projects = self.content["projects"]
        return [
            Job(
                "projects",
                start=f"{self.url}/",
                flags=f"{signed_in} --paginate " + fields("name tasks_done:int total_tasks:int"),
                key="name",
                truth=[true_project(project) for project in projects],
            ),
            Job(
                "tasks",
                start=f"{self.url}/projects/1/data",
                flags=f"{signed_in} --paginate " + fields("id:int text source"),
                key="text",
                truth=[
                    {"id": number, "text": text, "source": source}
                    for number, (text, source) in enumerate(projects[0]["tasks"], 1)
                ],
            ),
            Job(
                "members",
                start=f"{self.url}/organization",
                flags=f"{signed_in} --paginate " + fields("name email"),
                key="email",
                truth=self.content["members"],
            ),
        ]


def true_project(project: Record) -> Record:
    return {
        "name": project["title"],
        "tasks_done": project["done"],
        "total_tasks": len(project["tasks"]),
    }
