"""Fill the forum. Runs in FlaskBB's environment."""

import json
import os
from datetime import datetime, timedelta
from pathlib import Path

from flaskbb import create_app
from flaskbb.forum import models
from flaskbb.management.models import Setting
from flaskbb.user.models import User
from flaskbb.utils import populate


def morning_of(day: str) -> datetime:
    return datetime.fromisoformat(f"{day}T09:40Z")


def add_member(member: dict) -> User:
    name = member["username"]
    password = os.environ["SEED_PASSWORD"]
    user = populate.create_user(name, password, f"{name}@example.org", "member")
    user.date_joined = user.lastseen = morning_of(member["joined"])
    return user.save()


def set_clock(moment: datetime) -> None:
    """FlaskBB dates a post as it saves it, and copies that date to its topic and forum."""
    models.time_utcnow = lambda: moment


def add_topic(item: dict, forum: models.Forum, users: dict[str, User]) -> None:
    (author, text), *replies = item["posts"]
    began = morning_of(item["date"])
    set_clock(began)
    topic = models.Topic(title=item["title"])
    topic.views = 7 * len(item["title"])
    topic.save(users[author], forum, models.Post(text))
    for number, (author, text) in enumerate(replies, 1):
        set_clock(began + timedelta(days=number, minutes=len(text)))
        models.Post(text).save(users[author], topic)


def main() -> None:
    content = json.loads(Path("content.json").read_text("utf-8"))
    populate.create_latest_db()
    populate.create_default_groups()
    populate.create_default_settings()
    populate.run_plugin_migrations()
    Setting.update({"project_title": content["title"], "project_subtitle": content["subtitle"]})
    users = {member["username"]: add_member(member) for member in content["members"]}
    category = models.Category(title=content["category"]).save()
    for position, board in enumerate(content["forums"]):
        forum = models.Forum(
            title=board["title"],
            description=board["description"],
            category_id=category.id,
            position=position,
        ).save()
        for item in board["topics"]:
            add_topic(item, forum, users)


with create_app("flaskbb.cfg").app_context():
    main()
