-- What the search indexes need in order to catch up with any process's changes.

-- Additions show in the samples' ids; deletions are counted here, for each run of 65,536 ids.
CREATE TABLE shards (id INTEGER PRIMARY KEY, deletions INTEGER NOT NULL);
CREATE TRIGGER sample_deleted AFTER DELETE ON samples BEGIN
    INSERT INTO shards VALUES (old.id >> 16, 1) ON CONFLICT (id) DO UPDATE SET deletions = deletions + 1;
END;

-- A row for each page with any text. Its rowid is book_id << 32 | page_id, so a book is a range of rows.
-- The words are folded and split in Python, which a trigger cannot call: triggers only note which pages are due.
CREATE VIRTUAL TABLE page_words USING fts5(words, tokenize = 'ascii', columnsize = 0);
CREATE TABLE words_due (place INTEGER PRIMARY KEY);

CREATE VIEW attributed_pages AS
SELECT attributions.*, pages.id AS page_id, book_id, position, book_id << 32 | pages.id AS place
FROM attributions JOIN books ON key = book JOIN pages ON book_id = books.id AND pages.canvas = attributions.canvas;

CREATE TRIGGER mark_added AFTER INSERT ON marks BEGIN
    INSERT INTO words_due VALUES (new.book_id << 32 | new.page_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER mark_deleted AFTER DELETE ON marks BEGIN
    INSERT INTO words_due VALUES (old.book_id << 32 | old.page_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER layout_added AFTER INSERT ON layouts BEGIN
    INSERT INTO words_due SELECT book_id << 32 | id FROM pages WHERE id = new.page_id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER layout_changed AFTER UPDATE ON layouts BEGIN
    INSERT INTO words_due SELECT book_id << 32 | id FROM pages WHERE id = new.page_id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER layout_deleted AFTER DELETE ON layouts BEGIN
    INSERT INTO words_due SELECT book_id << 32 | id FROM pages WHERE id = old.page_id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER attribution_added AFTER INSERT ON attributions BEGIN
    INSERT INTO words_due SELECT place FROM attributed_pages WHERE id = new.id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER attribution_changed AFTER UPDATE ON attributions BEGIN
    INSERT INTO words_due SELECT place FROM attributed_pages WHERE id = new.id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER attribution_deleted BEFORE DELETE ON attributions BEGIN
    INSERT INTO words_due SELECT place FROM attributed_pages WHERE id = old.id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER hand_changed AFTER UPDATE ON hands BEGIN
    INSERT INTO words_due SELECT place FROM attributed_pages WHERE hand = new.id ON CONFLICT DO NOTHING;
    UPDATE books SET revision = revision + 1 WHERE key IN (SELECT book FROM attributions WHERE hand = new.id);
END;
CREATE TRIGGER attributed_page_returned AFTER INSERT ON pages
WHEN EXISTS (SELECT 1 FROM attributions JOIN books ON key = book WHERE books.id = new.book_id AND canvas = new.canvas)
BEGIN
    INSERT INTO words_due VALUES (new.book_id << 32 | new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER page_deleted AFTER DELETE ON pages BEGIN
    DELETE FROM page_words WHERE rowid = old.book_id << 32 | old.id;
END;
