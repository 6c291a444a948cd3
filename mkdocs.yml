site_name: bayeschaos
site_dir: build/site
use_directory_urls: false
exclude_docs: "*.py"
theme:
  name: readthedocs
  highlightjs: false
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: null
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            merge_init_into_class: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
nav:
  - Start: index.md
  - Guides:
      - first-study.md
      - python.md
      - curves.md
      - failure.md
      - best-design.md
      - calibration.md
      - decisions.md
      - studies.md
      - solvers.md
      - report.md
      - export.md
  - Further cases:
      - rough.md
      - random.md
      - other-laws.md
      - fusion.md
      - quadrature.md
      - other-libraries.md
  - Reference:
      - fitting.md
      - inputs.md
      - pictures.md
      - command-line.md
      - api.md
      - cpp.md
      - limits.md
      - file-format.md
  - Background:
      - mathematics.md
      - figures.md
      - development.md
