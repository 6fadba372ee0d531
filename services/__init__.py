"""All of Proofdesk's behaviour. Internal: the commands and file formats are the public interface."""
