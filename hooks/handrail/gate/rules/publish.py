"""Publishing a package, or withdrawing one. Registries never give a version number back."""

from handrail.gate.rule import Rule

WHY = "publishes or withdraws a package"
RULES = (
    Rule("npm pnpm yarn bun", "publish|unpublish|deprecate, recursive|npm publish"),
    Rule("yarn", "workspace * publish, workspace * npm publish, workspaces foreach ... publish"),
    Rule(
        "lerna changeset vsce ovsx jsr deno uv poetry pdm hatch flit rye maturin mix", "publish|unpublish|hex.publish"
    ),
    Rule("semantic-release", unless="-d --noop"),
    Rule("cargo", "publish|yank, workspaces|ws publish", unless="-n"),
    Rule("cargo", "release", flags="-x --execute"),
    Rule("twine maturin anaconda cabal stack conan", "upload"),
    Rule("setup.py", "... upload"),
    Rule("gem", "push|yank"),
    Rule("rails", "release"),
    Rule("dotnet", "nuget push|delete"),
    Rule("nuget helm choco", "push"),
    Rule("mvn", "... deploy|deploy:*|release:perform"),
    Rule(
        "gradle",
        "... publish|*:publish|publish*Central*|publish*Sonatype*|publish*Repository|publishPlugins",
        unless="-m",
    ),
    Rule("sbt", "... publish|publishSigned"),
    Rule("dart flutter", "pub publish", unless="-n"),
    Rule("pod", "trunk push"),
    Rule("goreleaser", "release", unless="--snapshot --skip --skip-publish"),
)
