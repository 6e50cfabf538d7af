//! `plyboard import --list` and `--undo`.

use super::tokens;
use crate::client::Client;
use crate::domain::game::ImportId;
use crate::formats::prose::counted;
use crate::terminal::target::Target;
use crate::terminal::{Error, say};

pub fn list(target: &Target, client: &Client) -> Result<(), Error> {
    let mut imports = client.own_imports()?;
    for saved in tokens::on_server(&target.data_folder()?, client.server())? {
        if imports.iter().any(|import| import.id == saved.id) {
            continue;
        }
        match client.read_import(&saved.id, Some(&saved.token)) {
            // It was undone from elsewhere.
            Err(error) if error.has_code("not_found") || error.has_code("unauthorized") => {}
            import => imports.push(import?),
        }
    }
    if imports.is_empty() {
        return say(["You have no imports there."]);
    }
    imports.sort_by(|one, other| one.created_at.cmp(&other.created_at));
    say(imports.iter().map(|import| {
        let day = import.created_at.get(..10).unwrap_or_default();
        let name = import.name.as_deref().unwrap_or("Unnamed");
        let games = counted(import.games.into(), "game");
        format!("{}  {day}  {name}: {games}", import.id)
    }))
}

pub fn undo(target: &Target, client: &Client, id: ImportId) -> Result<(), Error> {
    let id = id.as_str();
    let token = tokens::find(target, client, id)?;
    let kept = client.undo_import(id, client.import_bearer(id, token.as_deref())?)?;
    tokens::forget(target, id)?;
    let why = "kept, because someone else has imported";
    say([match kept {
        0 => "The import is undone.".into(),
        1 => format!("The import is undone. 1 game was {why} it too."),
        _ => format!("The import is undone. {kept} games were {why} them too."),
    }])
}
