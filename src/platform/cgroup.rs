//! Finds the room in a Linux control group, as Slurm, Docker and systemd make them.
//!
//! A process is killed when its own group or any group above it is full, so each of them is asked. A group's usage
//! includes that of the other groups below it, and their files in tmpfs. `sysinfo` reads only the usage of the process's
//! own group, and cannot tell tmpfs from the file cache.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use itertools::Itertools;

/// The names that one version of control groups uses.
struct GroupFiles {
    limit: &'static str,
    usage: &'static str,
    /// The lines of `memory.stat` for memory that the kernel frees before it kills. Files in tmpfs are in none of them.
    reclaimable: &'static [&'static str],
}

const VERSION_1: GroupFiles = GroupFiles {
    limit: "memory.limit_in_bytes",
    usage: "memory.usage_in_bytes",
    reclaimable: &["total_active_file", "total_inactive_file"],
};

const VERSION_2: GroupFiles = GroupFiles {
    limit: "memory.max",
    usage: "memory.current",
    reclaimable: &["active_file", "inactive_file", "slab_reclaimable"],
};

/// Returns the least room in the groups of the process whose folder in `/proc` this is, or `None` if none has a limit.
pub(super) fn room_in_groups(process: &Path) -> Option<u64> {
    let (groups, mounts) =
        (read_to_string(process.join("cgroup")).ok()?, read_to_string(process.join("mountinfo")).ok()?);
    let rooms = groups.lines().filter_map(|line| {
        let (_, controllers, group) = line.splitn(3, ':').collect_tuple()?;
        let (files, file_system) = match controllers {
            "" => (&VERSION_2, "cgroup2"),
            _ if has_memory(controllers) => (&VERSION_1, "cgroup"),
            _ => return None,
        };
        let (top, own) = mounts.lines().find_map(|mount| locate(group, file_system, mount))?;
        own.ancestors().take_while(|folder| folder.starts_with(top)).filter_map(|folder| files.room(folder)).min()
    });
    rooms.min()
}

fn has_memory(controllers: &str) -> bool {
    controllers.split(',').contains(&"memory")
}

/// Returns the mount point and the folder of a group, if this line of `mountinfo` shows that group.
fn locate<'a>(group: &str, file_system: &str, mount: &'a str) -> Option<(&'a Path, PathBuf)> {
    let (place, kind) = mount.split_once(" - ")?;
    let (root, top) = place.split(' ').skip(3).next_tuple()?;
    let (its_file_system, _, options) = kind.split(' ').next_tuple()?;
    let is_for_memory = its_file_system == file_system && (file_system == "cgroup2" || has_memory(options));
    let below = Path::new(group).strip_prefix(root).ok().filter(|_| is_for_memory)?;
    Some((Path::new(top), Path::new(top).join(below)))
}

impl GroupFiles {
    fn room(&self, folder: &Path) -> Option<u64> {
        let number = |file: &str| read_to_string(folder.join(file)).ok()?.trim().parse::<u64>().ok();
        let (limit, usage) = (number(self.limit)?, number(self.usage)?);
        let stat = read_to_string(folder.join("memory.stat")).ok()?;
        let line = |name: &str| stat.lines().find_map(|line| line.strip_prefix(name)?.trim().parse::<u64>().ok());
        // In version 1 a container learns here of a limit that is set above the groups that it can see.
        let limit = limit.min(line("hierarchical_memory_limit").unwrap_or(u64::MAX));
        let reclaimable = self.reclaimable.iter().filter_map(|name| line(name)).sum();
        Some(limit.saturating_sub(usage.saturating_sub(reclaimable)))
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Returns the room among some files, in whose texts `@` stands for the folder that holds them.
    fn room_among(files: &[(&str, &str)]) -> Option<u64> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace('@', folder.path().to_str().unwrap())).unwrap();
        }
        room_in_groups(folder.path())
    }

    #[test]
    fn siblings_and_tmpfs_take_room_and_the_file_cache_does_not() {
        let job = [
            ("cgroup", "0::/slurm/job/step\n"),
            ("mountinfo", "1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:2 / @/v2 rw shared:4 - cgroup2 cgroup2 rw\n"),
            ("v2/slurm/job/memory.max", "1000\n"),
            ("v2/slurm/job/memory.current", "950\n"),
            ("v2/slurm/job/memory.stat", "anon 500\nfile 450\nshmem 300\ninactive_file 100\nactive_file 50\n"),
            ("v2/slurm/job/step/memory.current", "10\n"),
            ("v2/slurm/job/step/memory.stat", "anon 10\n"),
        ];
        let with_step = |limit| room_among(&[&job[..], &[("v2/slurm/job/step/memory.max", limit)]].concat());
        assert_eq!(["max\n", "900\n", "110\n"].map(with_step), [Some(200), Some(200), Some(100)]);
        assert_eq!(room_among(&job[..2]), None);
    }

    #[test]
    fn a_container_finds_its_group_of_version_1() {
        let mounts = "1 0 0:1 /box @/cpu rw - cgroup cgroup rw,cpu\n2 0 0:2 /box @/v1 rw - cgroup cgroup rw,memory\n";
        let files = [
            ("cgroup", "5:cpu:/box\n4:memory:/box\n0::/\n"),
            ("mountinfo", mounts),
            ("v1/memory.limit_in_bytes", "9223372036854771712\n"),
            ("v1/memory.usage_in_bytes", "700\n"),
            ("v1/memory.stat", "inactive_file 1\nhierarchical_memory_limit 1000\ntotal_inactive_file 40\n"),
        ];
        assert_eq!(room_among(&files), Some(340));
    }
}
