"""Add members, projects and tasks. Runs in Label Studio's environment."""

import json
import os
import sys
from pathlib import Path

import django
import label_studio
from django.core.management import call_command

sys.path.insert(0, label_studio.__path__[0])  # as its own entry point does
os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
django.setup()

from organizations.models import Organization  # noqa: E402
from projects.models import Project  # noqa: E402
from tasks.models import Annotation, Task  # noqa: E402
from users.models import User  # noqa: E402

LABELLING = """
<View>
  <Text name="text" value="$text"/>
  <Choices name="mood" toName="text"><Choice value="Good"/><Choice value="Bad"/></Choices>
</View>
"""
ANSWER = {"from_name": "mood", "to_name": "text", "type": "choices", "value": {"choices": ["Good"]}}


def add_user(member: dict) -> User:
    first_name, last_name = member["name"].split()
    return User.objects.create_user(
        member["email"],
        os.environ["SEED_PASSWORD"],
        username=member["email"].partition("@")[0],
        first_name=first_name,
        last_name=last_name,
        allow_newsletters=False,
    )


def add_project(item: dict, owner: User) -> None:
    project = Project.objects.create(
        title=item["title"],
        description=item.get("description", ""),
        label_config=LABELLING,
        created_by=owner,
        organization=owner.active_organization,
    )
    for number, (text, source) in enumerate(item["tasks"], 1):
        task = Task.objects.create(project=project, data={"text": text, "source": source})
        if number <= item["done"]:
            Annotation.objects.create(
                task=task, project=project, completed_by=owner, result=[ANSWER]
            )


def main() -> None:
    content = json.loads(Path("content.json").read_text("utf-8"))
    call_command("migrate")
    users = [add_user(member) for member in content["members"]]
    organization = Organization.create_organization(created_by=users[0], title="Label Studio")
    for user in users:
        organization.add_user(user)
        user.active_organization = organization
        user.save()
    for item in content["projects"]:
        add_project(item, users[0])


main()
