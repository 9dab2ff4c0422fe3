"""A season as a static site: the ranking, a page for each entrant, and games for the table's viewer."""

from bidzoo.play.site.folder import check_site_folder
from bidzoo.play.site.pages import write_site

__all__ = ["check_site_folder", "write_site"]
