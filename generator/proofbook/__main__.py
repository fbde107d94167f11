from proofbook.cli.main import main

main()
