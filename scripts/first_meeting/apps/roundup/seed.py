"""Fill the tracker. Runs in Roundup's environment."""

import json
from datetime import datetime, timedelta
from pathlib import Path

from roundup import instance
from roundup.date import Date
from roundup.hyperdb import Database


def backdate(db: Database, issue_id: str, moment: datetime) -> None:
    """Roundup lets nobody set these dates."""
    db.commit()  # which writes the issue's history
    stamp = f"{moment:%Y%m%d%H%M%S}"
    db.sql("update _issue set _creation=?, _activity=? where id=?", (stamp, stamp, issue_id))
    db.sql("update issue__journal set date=? where nodeid=?", (stamp, issue_id))


def add_issue(db: Database, issue: dict) -> None:
    began = datetime.fromisoformat(f"{issue['date']}T10:15")
    messages = []
    for number, (author, text) in enumerate(issue["messages"]):
        db.setCurrentUser(author)
        moment = began + timedelta(days=number, minutes=len(text))
        messages.append(db.msg.create(author=author, content=text, date=Date(moment)))
    db.setCurrentUser(issue["messages"][0][0])
    issue_id = db.issue.create(
        title=issue["title"],
        priority=issue["priority"],
        status=issue["status"],
        assignedto=db.user.lookup(issue["assignee"]) if "assignee" in issue else None,
        keyword=issue.get("keywords", []),
        messages=messages,
    )
    backdate(db, issue_id, began)


def main() -> None:
    content = json.loads(Path("content.json").read_text("utf-8"))
    db = instance.open("tracker").open("admin")
    for name in content["users"]:
        db.user.create(username=name, roles="User")
    keywords = {word for issue in content["issues"] for word in issue.get("keywords", [])}
    for word in sorted(keywords):
        db.keyword.create(name=word)
    for issue in content["issues"]:
        add_issue(db, issue)
    db.commit()


main()
