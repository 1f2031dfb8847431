site_name: bci-app
site_description: Turn an EEG headset into a controller.
# The site then works from a folder, with no server.
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/
hooks:
  - docs/site_hooks.py

theme:
  name: material
  # The theme would fetch its fonts from another host.
  font: false
  icon:
    logo: material/brain
  features: [content.code.copy, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey

nav:
  - Start: index.md
  - Using it:
      - install.md
      - first-calibration.md
      - window.md
      - headsets.md
      - files.md
      - control.md
      - outputs.md
      - talk.md
      - replay.md
      - experiments.md
      - privacy.md
  - Programming:
      - python.md
      - API reference: reference.md
      - formats.md
      - contributing.md
  - Evidence:
      - methods.md
      - accuracy.md
      - studies.md
      - speed.md
  - CHANGELOG.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - admonition
  - pymdownx.superfences
  - pymdownx.highlight
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options:
              warnings: false
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false
