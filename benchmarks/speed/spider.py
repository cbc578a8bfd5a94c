"""A Scrapy spider for the shop's listing, which types its fields: `spider.py URL OUT.jsonl`."""

import sys
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import scrapy
from scrapy.crawler import AsyncCrawlerProcess


class Shop(scrapy.Spider):
    name = "shop"

    def parse(self, response: Any) -> Iterator[Any]:
        if following := response.css("a.next::attr(href)").get():
            yield response.follow(following)
        for card in response.css("article.product"):
            day = datetime.strptime(card.css(".date::text").get(), "%d %B %Y")  # noqa: DTZ007
            yield {
                "title": card.css("h2 a::text").get(),
                "link": response.urljoin(card.css("h2 a::attr(href)").get()),
                "image": response.urljoin(card.css("img::attr(src)").get()),
                "about": card.css(".about::text").get(),
                "price": float(card.css(".price::text").get()[1:].replace(",", "")),
                "reviews": int(card.css(".reviews::text").get().split()[0]),
                "date": day.date().isoformat(),
            }


if __name__ == "__main__":
    url, output = sys.argv[1:]
    settings = {
        "FEEDS": {output: {"format": "jsonlines", "overwrite": True}},
        "CONCURRENT_ITEMS": 1,
        "COOKIES_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
    process = AsyncCrawlerProcess(settings)
    process.crawl(Shop, start_urls=[url])
    process.start()
