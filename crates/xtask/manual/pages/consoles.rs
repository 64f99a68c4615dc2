mod n3ds {
    use crate::{reader::update_world, sdks::ctru};
    // example: ctru::
}

mod vita_build_script {
    // example: // build.rs
}

#[allow(unused_attributes, reason = "the block is the root of a crate")]
mod wiiu {
    // example: wut::
    use crate::{reader::update_world, sdks::wut};
}

mod wii {
    use crate::{reader::update_world, sdks::ogc_rs};
    // example: ogc_rs::
}

fn switch(update_world: fn()) -> crate::reader::Outcome {
    // example: native_user_mode
    Ok(())
}
