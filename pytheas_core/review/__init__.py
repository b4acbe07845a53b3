"""The web app in which people decide on held tables. It gets its data from `pipeline.reviewing`.

`app` builds and serves it. Every request first passes `guard`, which asks `access` who sent it. `pages` answers with
HTML, through `render`. `api` answers the table page's script with JSON, which `preview` builds and `editing` changes.
The app never opens the warehouse.
"""

from pytheas_core.review.access import Access, Reviewers
from pytheas_core.review.app import create_app, listen, server

__all__ = ["Access", "Reviewers", "create_app", "listen", "server"]
