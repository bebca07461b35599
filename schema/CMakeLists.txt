embed_text(*.sql)
