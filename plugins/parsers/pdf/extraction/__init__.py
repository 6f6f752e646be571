"""First step: each page's words and shapes, from PDFium or by OCR."""
