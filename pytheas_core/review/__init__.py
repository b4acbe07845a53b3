"""The web app in which people decide on held tables. It gets its data from `pipeline.reviewing`.

`app` builds and serves it. Every request first passes `guard`, which asks `access` who sent it. `pages` answers with
HTML, through `render`. `api` answers the pages' scripts with JSON, which `preview` and `wording` build. `actions` has
all that a reviewer can do to a table, with `editing` and `joining` for its rows. The app never opens the warehouse.
"""

from pytheas_core.review.access import Access, Reviewers
from pytheas_core.review.app import create_app, listen, server

__all__ = ["Access", "Reviewers", "create_app", "listen", "server"]
