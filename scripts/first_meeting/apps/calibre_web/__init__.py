"""Calibre-Web, a library's catalogue. It looks for updates only when an admin asks it to."""

from first_meeting.application import HOST, Application
from first_meeting.jobs import AnyOf, Job, Record, details, fields, pick


class CalibreWeb(Application):
    name = "calibre_web"
    port = 8904

    def settings(self) -> dict[str, str]:
        return {"CALIBRE_DBPATH": str(self.data), "CALIBRE_PORT": str(self.port)}

    def seed(self) -> None:
        self.run("cps", "-d")  # makes its settings, checks its files and ends
        self.run("python", self.source / "seed.py")

    def server_command(self) -> list[str]:
        return ["cps", "-i", HOST]

    def jobs(self) -> list[Job]:
        books = [
            self.true_book(number, item) for number, item in enumerate(self.content["books"], 1)
        ]
        fiction = [book for book in books if "Fiction" in book["genres"]]
        on_a_page = "title author publisher published genres description _url"
        return [
            Job(
                "books",
                start=f"{self.url}/",
                flags="--include /book/ --include /page/ --exclude login "
                + fields("title author publisher published genres:list description"),
                key="title",
                truth=[pick(book, on_a_page) for book in books],
            ),
            Job(
                "shelf",
                start=f"{self.url}/",
                flags="--root auto --paginate " + fields("title author series? rating?"),
                key="title",
                truth=[pick(book, "title author series rating") for book in books],
            ),
            Job(
                "fiction",
                start=f"{self.url}/category/stored/1",
                flags=f"--root auto {fields('title author')} " + details("publisher summary"),
                key="title",
                truth=[pick(book, "title author publisher summary") for book in fiction],
            ),
        ]

    def true_book(self, number: int, item: Record) -> Record:
        series = None
        if "series" in item:
            series = AnyOf(item["series"], f"{item['series']} ({item['volume']})")
        return {
            **item,
            "genres": item["tags"],
            "summary": item["description"],
            "series": series,
            "rating": item.get("rating"),
            "_url": f"{self.url}/book/{number}",
        }
