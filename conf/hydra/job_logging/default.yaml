# Hydra's default, less the chatter of libraries, and with no file until there is a line to write.
version: 1
formatters:
  simple:
    format: "[%(asctime)s][%(name)s][%(levelname)s] - %(message)s"
handlers:
  console:
    class: logging.StreamHandler
    formatter: simple
    stream: ext://sys.stdout
  file:
    class: logging.FileHandler
    formatter: simple
    filename: ${hydra.runtime.output_dir}/${hydra.job.name}.log
    delay: true
root:
  level: INFO
  handlers: [console, file]
loggers:
  fontTools: {level: WARNING}
  hydra_plugins: {level: WARNING}
  matplotlib: {level: WARNING}
  submitit: {level: WARNING}
  wla: {level: WARNING}
disable_existing_loggers: false
