"""HL7 v2 messages that carry a document or a report (MDM, ORU)."""
