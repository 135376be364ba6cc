"""Finding things in the demo workspace."""


def page_of(workspace, book, number):
    """By a part of the book's label and the page's number from 1."""
    return workspace.books.pages(workspace.books.find(book))[number - 1]


def marks_on(workspace, page):
    return workspace.books.marks([page.id])[page.id]


def samples_on(workspace, page):
    return workspace.db.all("SELECT * FROM samples WHERE page_id = ? ORDER BY y", [page.id])
