"""Contracts for the usual kinds of page. Only what such a page always has is required."""

from yosoi_browser.contract.base import Contract
from yosoi_browser.contract.fields import Author, BodyText, Datetime, Field, Price, Rating, Title


class Product(Contract):
    """A product for sale."""

    name: str = Title(description="the product's name")
    price: float = Price(description="the price to pay now")
    rating: float | None = Rating(default=None)
    reviews_count: int | None = Field(default=None, description="the number of reviews")
    description: str | None = BodyText(default=None, description="the product's description")
    availability: str | None = Field(default=None, description="whether it is in stock")


class NewsArticle(Contract):
    """An article or a blog post."""

    headline: str = Title(description="the headline")
    author: str | None = Author(default=None)
    date: str | None = Datetime(default=None, description="when it was published")
    body_text: str = BodyText(description="the article's text")


class JobPosting(Contract):
    """An advertised job."""

    title: str = Title(description="the job title")
    company: str = Field(description="the hiring organization")
    location: str | None = Field(default=None, description="where the job is")
    salary: str | None = Field(default=None, description="the salary or its range")
    posted_date: str | None = Datetime(default=None, description="when it was posted")
    description: str | None = BodyText(default=None, description="the job's description")


class Video(Contract):
    """A video's page."""

    title: str = Title(description="the video's title")
    channel: str | None = Author(default=None, description="the channel or uploader")
    duration: str | None = Field(default=None, description="its running time")
    views: int | None = Field(default=None, description="the number of views")
    upload_date: str | None = Datetime(default=None, description="when it was uploaded")
    description: str | None = BodyText(default=None, description="the video's description")
