"""Hexo with the Keep theme: a blog in Chinese."""

import json
import shutil

from first_meeting.application import HOST, Application, run_installer
from first_meeting.jobs import Job, Record, details, fields, pick

PUBLISHED_BEFORE = "2026-12-01"  # pins the packages that those in package.json depend on


class Hexo(Application):
    name = "hexo"
    port = 8906
    runtime = ("nodejs=22.22.3",)
    packages_file = "package.json"

    def install_packages(self) -> None:
        shutil.copy(self.source / "package.json", self.env)
        npm = [self.env / "bin" / "node", self.env / "bin" / "npm", "install", "--prefix", self.env]
        quiet = ["--no-audit", "--no-fund", "--no-update-notifier"]
        run_installer(*npm, *quiet, "--ignore-scripts", f"--before={PUBLISHED_BEFORE}")

    def seed(self) -> None:
        shutil.copy(self.source / "package.json", self.data)
        (self.data / "node_modules").symlink_to(self.env / "node_modules")
        site = pick(self.content, "title subtitle author") | {
            "url": self.url,
            "language": "zh-CN",
            "updated_option": "date",
            "index_generator": {"per_page": 5},
            "theme": "keep",
            "theme_config": {
                "base_info": pick(self.content, "title author"),
                "home": {"category": True, "tag": True, "post_datetime": "created"},
            },
        }
        self.write("_config.yml", json.dumps(site))
        for post in self.content["posts"]:
            self.write(f"source/_posts/{post['slug']}.md", markdown_of(post))
        self.run("node_modules/.bin/hexo", "generate", "--bail")

    def server_command(self) -> list[str]:
        return [
            "node_modules/.bin/hexo",
            "server",
            "--static",
            f"--ip={HOST}",
            f"--port={self.port}",
        ]

    def jobs(self) -> list[Job]:
        posts = [self.true_post(item) for item in self.content["posts"]]
        return [
            Job(
                "posts",
                start=f"{self.url}/",
                flags=fields("title author date category tags:list content"),
                key="title",
                truth=[
                    pick(post, "title author date category tags content _url") for post in posts
                ],
            ),
            Job(
                "index",
                start=f"{self.url}/",
                flags="--root auto --paginate " + fields("标题 摘要 分类 链接:url"),
                key="标题",
                truth=[in_chinese(post) for post in posts],
            ),
            Job(
                "archive",
                start=f"{self.url}/archives/",
                flags=f"--root auto {fields('title')} {details('published category body')}",
                key="title",
                truth=[pick(post, "title published category body") for post in posts],
            ),
        ]

    def true_post(self, item: Record) -> Record:
        text = "\n\n".join(item["paragraphs"])
        return {
            **item,
            "author": self.content["author"],
            "published": item["date"],
            "content": text,
            "body": text,
            "_url": f"{self.url}/{item['date']:%Y/%m/%d}/{item['slug']}/",
        }


def markdown_of(post: Record) -> str:
    head = pick(post, "title category tags") | {"date": f"{post['date']} 12:20:00"}
    summary, *rest = post["paragraphs"]
    return "\n\n".join([f"---\n{json.dumps(head)}\n---", summary, "<!-- more -->", *rest])


def in_chinese(post: Record) -> Record:
    """Its title, summary, category and link, as a reader of the blog would name them."""
    return {
        "标题": post["title"],
        "摘要": post["paragraphs"][0],
        "分类": post["category"],
        "链接": post["_url"],
    }
