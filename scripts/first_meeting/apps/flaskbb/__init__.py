"""FlaskBB, a forum."""

from datetime import timedelta

from first_meeting.application import HOST, Application
from first_meeting.jobs import Job, Record, details, fields, pick, slug_of

SETTINGS = """\
SQLALCHEMY_DATABASE_URI = "sqlite:///{data}/forum.sqlite3"
WHOOSHEE_DIR = "{data}/search"
CELERY_CONFIG = {{"broker_url": "memory://"}}
USE_DEFAULT_LOGGING = False
"""


class FlaskBB(Application):
    name = "flaskbb"
    port = 8902
    runtime = ("python=3.14.8",)

    def seed(self) -> None:
        self.write("flaskbb.cfg", SETTINGS.format(data=self.data))
        self.run("python", self.source / "seed.py")

    def server_command(self) -> list[str]:
        return ["flaskbb", "--config=flaskbb.cfg", "run", f"--host={HOST}", f"--port={self.port}"]

    def jobs(self) -> list[Job]:
        topics = self.topics()
        workshop = [topic for topic in topics if topic["forum"] == "Workshop"]
        return [
            Job(
                "threads",
                start=f"{self.url}/",
                flags="--include /forum/ --include /topic/ "
                + fields("title posts[].author posts[].date posts[].text"),
                key="title",
                truth=[pick(topic, "title posts _url") for topic in topics],
            ),
            Job(
                "topics",
                start=f"{self.url}/forum/1-workshop",
                flags="--root auto --paginate " + fields("title author post_count:int last_poster"),
                key="title",
                truth=[pick(topic, "title author post_count last_poster") for topic in workshop],
            ),
            Job(
                "members",
                start=f"{self.url}/memberlist",
                flags=f"--root auto {fields('name joined:date posts:int')} "
                + details("topics_started:int"),
                key="name",
                truth=[true_member(member, topics) for member in self.content["members"]],
            ),
        ]

    def topics(self) -> list[Record]:
        topics: list[Record] = []
        for forum in self.content["forums"]:
            for item in forum["topics"]:
                posts = [
                    {"author": author, "date": item["date"] + timedelta(days=number), "text": text}
                    for number, (author, text) in enumerate(item["posts"])
                ]
                topics.append(
                    {
                        "title": item["title"],
                        "forum": forum["title"],
                        "posts": posts,
                        "post_count": len(posts),
                        "author": posts[0]["author"],
                        "last_poster": posts[-1]["author"],
                        "_url": f"{self.url}/topic/{len(topics) + 1}-{slug_of(item['title'])}",
                    }
                )
        return topics


def true_member(member: Record, topics: list[Record]) -> Record:
    name = member["username"]
    return {
        "name": name,
        "joined": member["joined"],
        "posts": [post["author"] for topic in topics for post in topic["posts"]].count(name),
        "topics_started": [topic["author"] for topic in topics].count(name),
    }
