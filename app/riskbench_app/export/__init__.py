"""The writers of the PDF and the workbook."""
