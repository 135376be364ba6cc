class Suggestions:
    def __init__(self, workspace):
        pass

    def groups(self, book, published_only, limit, offset):
        return []

    def stints(self, book, published_only):
        return []
