"""Files for ad platforms and shops, each in its platform's own escaping and with no guard for spreadsheets."""
